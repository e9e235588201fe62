export const access = {
  "Sign in": "登录",
  Key: "密钥",
  "Whoever runs this server can give you a key, or a sign-in link to open or paste here.":
    "请向服务器管理员索取密钥或登录链接。链接可以直接打开，也可以粘贴在这里。",
  "This connection is not encrypted. Sign in only on a network that you trust.":
    "当前连接未加密，请只在可信的网络中登录。",
  "This key is not known. It may have been revoked.": "密钥无效，可能已被吊销。",
  "This sign-in link has been used, or has expired. Ask for a new one.":
    "此登录链接已被使用或已过期，请索取新的链接。",
  "Your session has ended, or its key was revoked.": "登录已失效，或密钥已被吊销。",
  "{n} unsent mark is kept here, and is sent after you sign in.|{n} unsent marks are kept here, and are sent after you sign in.":
    "本机存有 {n} 条未发送的记录，登录后会自动发送。",
  "Signed in as {name}.": "已以“{name}”的身份登录。",
  "Signed in": "当前登录",
  "Sends events only": "仅发送记录",
  "Counts only": "仅查看人数",
  Teacher: "教师",
  Staff: "工作人员",
  Administrator: "管理员",
  "Sign out of this device": "在本机退出登录",
  "Its lists of people are removed. To come back, you need a key or a new link.":
    "本机保存的人员名单将被清除。再次登录需要密钥或新的链接。",
  "Sign out now": "退出登录",
  "Sign out and lose them": "放弃记录并退出",
  "{n} mark has not reached the server, and would be lost.|{n} marks have not reached the server, and would be lost.":
    "还有 {n} 条记录未送达服务器，退出后将会丢失。",
  "Your key is for another site": "你的密钥属于另一个场所",
  "Open “{id}”": "打开“{id}”",
  "Your key does not open this page": "你的密钥无权打开此页面",
  "Choose another page, or sign out and use another key.": "请选择其他页面，或退出后换用其他密钥。",
  "Your key can send events. It cannot see counts or names.": "你的密钥可以发送记录，但不能查看人数和姓名。",
  "Your key does not allow this.": "你的密钥无权执行此操作。",
  "Sign in again.": "请重新登录。",
  "The server is getting too many requests. Try again shortly.": "请求过于频繁，请稍后再试。",
  Connected: "已连接",
  "Put a key that may send events in place of KEY.": "请把 KEY 换成有权发送记录的密钥。",
};
