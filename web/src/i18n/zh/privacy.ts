export const privacy = {
  Privacy: "隐私",
  "How long should events be kept? They say who was where, and until you choose, none is deleted.":
    "进出记录要保留多久？记录中含有谁在何时去过哪里，在你选择之前不会删除任何记录。",
  "Choose how long": "选择保留期限",
  "How long events are kept": "记录保留期限",
  "Older events are deleted. Figures by hour and by day, which name nobody, stay.":
    "超过期限的记录会被删除。按小时和按天的匿名统计会保留。",
  "Keep events for": "记录保留",
  "Not chosen yet": "尚未选择",
  Forever: "永久",
  "{n} day|{n} days": "{n} 天",
  "{n} year|{n} years": "{n} 年",
  "Events before {time} have been deleted.": "{time} 之前的记录已被删除。",
  "Keep events for {length}?": "记录只保留 {length}？",
  "Who was where on those days goes with them, as do their excuses and musters. Export what you need first. The results of lessons, and figures by hour and by day, stay.":
    "那些日子里谁去过哪里，以及请假和应急清点记录，都将一并删除，请先导出需要的内容。各节课的考勤结果，以及按小时和按天的统计会保留。",
  "Keep registers for": "考勤保留",
  "The marks and results of lessons, which outlast the swipes that they came from.":
    "各节课的点名标记和考勤结果。刷卡记录删除后，它们仍会保留。",
  "Keep registers for {length}?": "考勤只保留 {length}？",
  "Delete the older registers": "删除更早的考勤",
  "The marks and results of lessons before {day} are deleted for good. Export what you need from Term first.":
    "{day}之前各节课的点名标记和考勤结果将被永久删除。请先在“学期”页导出需要的内容。",
  "Deleted by the retention limit.": "已超过保留期限，记录已删除。",
  "By the hour: this day’s events were deleted by the retention limit.":
    "按小时显示：这一天的记录已超过保留期限并被删除。",
  "Older than the retention limit": "早于保留期限",
  "Erase a person": "抹除个人数据",
  "an id that is not on the roster": "不在名单上的编号",
  Erase: "抹除",
  "Erase {name}": "抹除{name}",
  "Erase for good": "永久抹除",
  "That is not their id.": "与此人的编号不符。",
  "{name} is erased, with {n} event.|{name} is erased, with {n} events.": "已抹除{name}，涉及 {n} 条记录。",
  "Nothing was found under the id “{id}”.": "没有找到编号为“{id}”的任何数据。",
  "Audit log": "审计日志",
  "Corrections and changes, newest first, each with the key that made it.":
    "校正和修改，以及所用的密钥，最新的在前。",
  "Someone without a key": "未使用密钥的人",
  "{who} added the site": "{who}添加了场所",
  "{who} deleted the site": "{who}删除了场所",
  "{who} changed {n} setting|{who} changed {n} settings": "{who}修改了 {n} 项设置",
  "{setting} was set to {now}": "{setting} 设为 {now}",
  "{setting} was removed, and had been {was}": "{setting} 已移除，原为 {was}",
  "{setting} went from {was} to {now}": "{setting} 由 {was} 改为 {now}",
  "and {n} more": "另有 {n} 项",
  "Counts from {time}": "自 {time} 起生效",
  "{who} changed the roster: {put} saved, {removed} removed":
    "{who}修改了名单：保存 {put} 人，移除 {removed} 人",
  "{who} corrected {zones} with {n} event|{who} corrected {zones} with {n} events":
    "{who}校正了{zones}，共 {n} 条记录",
  "{who} erased a person, with {n} event|{who} erased a person, with {n} events":
    "{who}抹除了一个人的数据，涉及 {n} 条记录",
  "The retention limit deleted the events before {time}": "{time} 之前的记录已按保留期限删除",
  "{who} added an excuse": "{who}登记了请假",
  "{who} withdrew an excuse": "{who}撤销了请假",
  "{who} removed the sketch “{name}”": "{who}移除了去重估算“{name}”",
  "{who} tried {n} rejected message again|{who} tried {n} rejected messages again":
    "{who}重试了 {n} 条被拒收的消息",
  "{who} ran a recount, which was off by {n}": "{who}重新核算了人数，相差 {n}",
  "The key “{name}” was added: {role}": "添加了密钥“{name}”：{role}",
  "The key “{name}” was revoked": "吊销了密钥“{name}”",
  "{who} made a sign-in link for the key “{name}”": "{who}为密钥“{name}”生成了登录链接",
  "{who} cancelled the lesson {lesson}": "{who}停了一节课：{lesson}",
  "{who} changed single lessons with a timetable file": "{who}通过课表文件调整了个别课次",
  "{who} moved the lesson {lesson}": "{who}调了一节课：{lesson}",
  "{who} put the lesson {lesson} back as the timetable has it": "{who}按课表恢复了一节课：{lesson}",
  "{who} had a pupil’s phone forgotten": "{who}解绑了一名学生的手机",
  "Delete {n} event|Delete {n} events": "删除 {n} 条记录",
  "{n} event from before {time} is deleted for good, and later ones as they get that old.|{n} events from before {time} are deleted for good, and later ones as they get that old.":
    "{time} 之前的 {n} 条记录将被永久删除，之后的记录到期后也会删除。",
  "Removes someone’s name, id and cards from this site. Their events stay under a random id, so no count changes.":
    "从本场所抹除某人的姓名、编号和卡片。其记录改用随机编号保留，因此人数统计不受影响。",
  "They leave the roster, and their events no longer name them, even if an old log is uploaded again. If they come back, they count as someone new. This cannot be undone. Backups and exported files still have them.":
    "此人将从名单中移除，其记录不再指向本人，即使重新上传旧的门禁记录也是如此。此人如果再来，会被当作新的人。此操作无法撤销。已有的备份和导出文件中仍有其数据。",
  "Events under these ids were left. They may be the erased person’s, or someone else’s.":
    "以下编号的记录没有抹除。它们可能属于被抹除的人，也可能属于别人。",
  "the id of {name} on the roster, who would be erased too": "这是名单上{name}的编号，此人也会被一并抹除",
  "someone else on the roster has this name": "名单上另有人叫这个名字",
  "{who} sent {n} event for {zones} over a day late, dated {from}|{who} sent {n} events for {zones} over a day late, dated from {from}":
    "{who}补录了{zones}的 {n} 条一天以前的记录，最早为 {from}",
  "{who} voided {n} event|{who} voided {n} events": "{who}作废了 {n} 条记录",
  "{who} undid the void of {n} event|{who} undid the void of {n} events": "{who}撤销了对 {n} 条记录的作废",
  "{who} moved {n} event to the site’s time zone|{who} moved {n} events to the site’s time zone":
    "{who}将 {n} 条记录调整到了场所时区",
  "The server’s clock was set right, and {n} event was moved with it|The server’s clock was set right, and {n} events were moved with it":
    "服务器时钟已校准，{n} 条记录的时间随之调整",
  "{who} confirmed the server’s time": "{who}确认了服务器时间",
};
