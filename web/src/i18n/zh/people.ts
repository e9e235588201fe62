export const people = {
  "CSV, Excel (.xlsx), JSON or a OneRoster .zip. Names alone will do.":
    "支持 CSV、Excel（.xlsx）、JSON 和 OneRoster 的 .zip。只有姓名也可以。",
  "A column was not recognised. Say which one it is.": "有一列未能识别，请指明是哪一列。",
  "Column for “{field}”": "“{field}”所在的列",
  "The zip file is not readable": "压缩包无法读取",
  "The zip file is too large once it is unpacked": "压缩包解压后太大",
  "Choose…": "请选择…",
  "Group, if the file names none": "分组（文件中没有时）",
  "leaves {group} after {day}": "{day}之后退出 {group}",
  "card {card} ends": "卡 {card} 停用",
  "Their groups and cards end today. Their past lessons and swipes stay, under their name.":
    "其分组和卡片今天终止。以前的出勤和刷卡记录仍保留在其名下。",
  "It was a mistake: also for the past": "原先录错了，以前的记录也一并更正",
  "They leave every past register, and their cards’ swipes belong to nobody.":
    "此人将从以前所有的点名表中移除，其卡片的刷卡记录不再属于任何人。",
  "Otherwise groups and cards change from today, and earlier lessons stay as they were.":
    "不勾选则分组和卡片的修改从今天起生效，以前的课保持不变。",
  "Remove card {id}": "移除卡 {id}",
  "Ended: {time}. Removing it matters only for the past.": "已于 {time} 停用。移除它只对以前的记录有意义。",
  "When they were in which group": "各分组的起止日期",
  "They are expected at a group’s lessons on these days, past ones too. An empty day is no limit.":
    "在这些日期内，此人是该分组各节课的应到人员，包括以前的课。日期留空表示不限。",
  "Never in this group": "从未属于此分组",
  "Add a group with dates": "添加分组及日期",
  "Someone has changed these dates meanwhile. Close the form, and open it again.":
    "这些日期刚被其他人修改过。请关闭表单后重新打开。",
  "Cards that nearly match": "卡号相近的卡",
  "These were swiped and belong to nobody. They differ from an enrolled card only in case or leading zeros.":
    "这些卡刷过，但不属于任何人。它们与已登记的卡只有大小写或开头的 0 不同。",
  "{name} has the card {id}": "{name}登记的是 {id}",
  Bind: "绑定",
  "Bind {id} to {name}": "把 {id} 绑定给{name}",
  "Bind all {n}": "全部绑定（{n} 张）",
  "Bound. The earlier swipes count too.": "已绑定，之前的刷卡也会计入。",
  "Someone has changed these cards meanwhile.": "这些卡刚被其他人修改过。",
};
