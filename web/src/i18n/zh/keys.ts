export const keys = {
  Keys: "密钥",
  "Who may sign in or send, and what they may do.": "谁可以登录或发送记录，以及各自的权限。",
  "your key": "你的密钥",
  "Add a key": "添加密钥",
  Role: "角色",
  "Sees and marks the classes that name this key, and runs musters.":
    "查看自己任教的课程并点名，可进行应急清点。",
  "Sees every person, register and excuse, and changes no settings.":
    "查看所有人员、点名和请假，不能修改设置。",
  "May do everything, and manages keys.": "拥有全部权限，并管理密钥。",
  "Sees numbers, and never a name. For signs and screens.": "只能看到人数，看不到姓名。适用于指示牌和屏幕。",
  "For readers, counters and kiosks.": "适用于读卡器、计数器和签到机。",
  "The key “{name}”": "密钥“{name}”",
  "A device or a program needs this. A person does not: Invite signs their phone in.":
    "设备或程序需要这串密钥。人员不需要：用“邀请”即可让其手机登录。",
  "It is shown only this once.": "密钥只显示这一次。",
  Done: "完成",
  "This server has no keys": "此服务器还没有密钥",
  "Whoever reaches it may do everything. The first key locks it. After that you can give teachers, staff and devices keys of their own.":
    "任何能访问它的人都拥有全部权限。添加第一个密钥后服务器即被锁定，之后可为教师、工作人员和设备分别添加密钥。",
  "Add the first key": "添加第一个密钥",
  "It is yours: an administrator’s, for all sites. This browser is signed in with it. From then on every other browser, reader and program needs a key too, and the server cannot be opened again.":
    "这是你自己的管理员密钥，适用于所有场所，本浏览器会用它登录。此后其他浏览器、读卡器和程序也都需要密钥，服务器不能再恢复为开放状态。",
  "Add it and lock the server": "添加并锁定服务器",
  "The server is locked now. Keep this key somewhere safe, to sign in with it again.":
    "服务器已锁定。请妥善保管此密钥，以便再次登录。",
  "The first key must be an administrator’s, for all sites": "第一个密钥必须是适用于所有场所的管理员密钥",
  Invite: "邀请",
  "Invite {name}": "邀请{name}",
  "Scan the code, or send the link. It signs one device in, until {time}.":
    "请扫码，或发送链接。可供一台设备登录，{time} 前有效。",
  "Sign-in link": "登录链接",
  "The sign-in link, as a QR code": "登录链接的二维码",
  Revoke: "吊销",
  "Revoke {name}": "吊销{name}",
  "Every device that uses this key is signed out at once. This cannot be undone.":
    "使用此密钥的所有设备将立即退出登录。此操作无法撤销。",
  "A key cannot revoke itself": "密钥不能吊销自己",
  "Revoked keys": "已吊销的密钥",
  "revoked {time}": "{time} 吊销",
  "{n} teacher in the timetable has no key.|{n} teachers in the timetable have no key.":
    "课表中有 {n} 位教师还没有密钥。",
  "Add their keys": "为他们添加密钥",
  "Each gets a teacher’s key for this site. Invite then signs their phone in.":
    "每人将获得本场所的教师密钥。之后用“邀请”让其手机登录。",
  "{n} key is added.|{n} keys are added.": "已添加 {n} 个密钥。",
};
