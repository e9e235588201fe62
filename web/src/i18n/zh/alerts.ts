export const alerts = {
  "{n} alert|{n} alerts": "{n} 条告警",
  "{zone} is over capacity": "{zone}人数超过容量",
  "A correction in {zone} was far from the count": "{zone}的校正结果与系统人数相差过大",
  "A recount was far from the live count": "核算结果与实时人数相差过大",
  "The device {device} has gone silent": "设备“{device}”失去联系",
  "The device {device} is offline": "设备“{device}”已离线",
  "Messages from {source} are not understood, and are not counted":
    "无法识别来自“{source}”的消息，未计入人数",
  "The source {source} is down": "数据源“{source}”已中断",
  "Many events are being rejected": "大量记录被拒收",
  "Staff see open alerts on every page, and the server’s webhooks get them.":
    "工作人员在每个页面都能看到未解除的告警，服务器的 Webhook 也会收到。",
  "Raise an alert when": "在以下情况告警",
  "A zone is over capacity": "区域人数超过容量",
  "A correction is far from the count": "校正结果与系统人数相差过大",
  "A recount is far from the live count": "重新核算与实时人数相差过大",
  "A device goes silent": "设备失去联系",
  "A source is down": "数据源中断",
  "Difference allowed, in %": "允许的偏差（%）",
  "How far a correction or a recount may be from the count.": "校正或核算的结果可以与系统人数相差多少。",
  "Over capacity ends at, in %": "超员告警的解除线（%）",
  "The alert stays until the zone is down to this share of its capacity.":
    "人数降到容量的这一比例时，告警才会解除。",
  "“Many” rejected events, per minute": "每分钟拒收多少条算“大量”",
  "The server’s clock has jumped": "服务器时钟发生跳变",
  "The clock of the server {node} disagrees with the database’s": "服务器“{node}”的时钟与数据库不一致",
  "The clock of the device {device} has fallen back, and its events are held":
    "设备“{device}”的时钟倒退，其记录已暂扣",
};
