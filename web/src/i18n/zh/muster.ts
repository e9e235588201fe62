export const muster = {
  "Inside at the alarm": "警报时在场",
  "May still be inside": "可能仍在场",
  "They came in, no exit was seen, and their stay ran out today.":
    "这些人进入后没有离开记录，停留时限已于今天到期。",
  "Added to the list": "补充登记",
  "Nobody was signed in.": "当时没有人登记在场。",
  "This muster has ended.": "本次清点已结束。",
  "Carry on. Your ticks are kept on this device, and are shared when the server is back.":
    "请继续清点。勾选已存在本机，服务器恢复后自动同步。",
  "as of {time}": "{time} 的名单",
  Print: "打印",
  "End the muster": "结束清点",
  "Not yet found": "尚未找到",
  Safe: "已安全",
  "Without a badge": "未刷卡人员",
  "Count them by hand": "请人工清点",
  "All groups": "所有分组",
  Show: "显示",
  "Add someone": "补充人员",
  "For a person who is safe, and not on the list.": "用于已确认安全、但不在名单上的人。",
  "End the muster?": "结束清点？",
  "{n} person has not been found.|{n} people have not been found.": "还有 {n} 人尚未找到。",
  "Everyone on the list is safe.": "名单上的人都已安全。",
  "This device has the list of {time}, with {n} name.|This device has the list of {time}, with {n} names.":
    "本机存有 {time} 的名单，共 {n} 人。",
  "This device has no list to start from.": "本机没有可用的名单。",
  "In an emergency or a drill, account for everyone who was inside.":
    "遇到紧急情况或演练时，逐一确认在场的每个人。",
  Join: "加入",
  "{zone}: a muster has been going since {time}.": "{zone}的清点正在进行，开始于 {time}。",
  "Start a muster": "发起清点",
  "This freezes the list of everyone inside. Other wardens see the same list on their phones.":
    "锁定此刻的在场名单。其他疏散负责人可在自己的手机上看到同一份名单。",
  "Start the muster": "开始清点",
  "Earlier musters": "以往的清点",
  "That muster cannot be opened.": "无法打开这次清点。",
};
