export const estimates = {
  "likely {low} to {high}": "约 {low} 至 {high} 人",
  Forecast: "人数预测",
  "Quieter after {time}": "{time} 后人较少",
  "Busier after {time}": "{time} 后人较多",
  "No big change is expected.": "预计不会有明显变化。",
  Hour: "时段",
  Expected: "预计",
  Likely: "可能范围",
  "{low} to {high}": "{low} 至 {high}",
  "Outage between {from} and {to}: up to {share} of the usual traffic had no working counter.":
    "{from} 至 {to} 之间计数器出现故障：平常客流中最多有 {share} 未被正常计数。",
  "No data": "无数据",
  "How this count is estimated": "这个人数是如何估算的",
  "{zone}, now.": "{zone}，此刻。",
  "{zone}, at {time}.": "{zone}，{time}。",
  "{zone}, at its busiest that day: {time}.": "{zone}，当天人最多的时刻：{time}。",
  "Explain another time": "查看其他时刻",
  "Best estimate": "最佳估计",
  Counted: "直接计数",
  "Entries less exits": "进入减去离开",
  "Shown then": "当时显示",
  "Before hindsight": "事后修正之前",
  "Door counters miss people, so the count is an estimate. Its range is meant to hold the truth 9 times in 10.":
    "客流计数器会漏数，所以人数是估算的。真实人数十次中约有九次落在所给范围内。",
  "Entries less exits, since the count last settled or was set, come to {n}.":
    "自上次结算或校正以来，进入减去离开为 {n} 人。",
  "The live count adds {n} to that, for entries that were probably missed.":
    "实时人数在此基础上增加 {n} 人，以弥补可能漏数的进入。",
  "The live count takes {n} off that, for exits that were probably missed.":
    "实时人数在此基础上减去 {n} 人，以弥补可能漏数的离开。",
  "Hindsight has since changed the count from {shown} to {count}. When a day settles, or someone counts the room, the difference that is found is spread over the crossings before.":
    "事后修正已把人数由 {shown} 改为 {count}。每天结算或有人实地清点时，发现的差额会分摊到此前的进出上。",
  "The events below keep the counts that were shown at the time.": "下方的进出记录仍保留当时显示的人数。",
  "{n} known person is counted exactly.|{n} known people are counted exactly.":
    "{n} 位已识别的人是精确计数的。",
  "What the estimate rests on now": "目前的估算依据",
  "About {share} of exits are missed, going by {n} days, and the count makes up for them.":
    "根据 {n} 天的数据，约有 {share} 的离开被漏数，人数已作补偿。",
  "About {share} of entries are missed, going by {n} days, and the count makes up for them.":
    "根据 {n} 天的数据，约有 {share} 的进入被漏数，人数已作补偿。",
  "Over {n} days, entries and exits showed no steady difference, so nothing is made up for.":
    "{n} 天里进出之间没有稳定的差额，因此不作补偿。",
  "Nothing is made up for yet. That takes {least} days with enough traffic, and the zone has had {n}.":
    "暂不作补偿。这需要 {least} 天客流足够的数据，目前有 {n} 天。",
  "The count last settled at {last}. It next settles at {next}, when the zone should be empty, and returns to 0.":
    "上次结算于 {last}。下次结算在 {next}，届时区域应已无人，人数归零。",
  "The count last settled at {last}, and next settles at {next}. The zone never empties, so the count keeps a level then.":
    "上次结算于 {last}，下次结算在 {next}。此区域始终有人，所以结算时保留一定人数，不会归零。",
  "The counter “{counter}” sees nobody at a time when it is always busy":
    "计数器“{counter}”在一向繁忙的时段没有数到任何人",
  "The counter “{counter}” had an unusual balance of entries and exits": "计数器“{counter}”的进出比例异常",
  "A counter sees nobody when it is always busy": "计数器在一向繁忙的时段没有数到人",
  "A counter’s balance of entries and exits changes": "计数器的进出比例突然改变",
  "Counters in doubt": "存疑的计数器",
  "Check that each is powered, and that nothing blocks it. On a holiday, add the date to the site’s closed dates.":
    "请检查是否通电、有无遮挡。如果是假日，请把日期加入场所的关闭日期。",
  "Sees nobody": "数不到人",
  Unbalanced: "进出失衡",
};
