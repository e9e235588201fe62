"""Payloads in the layouts of the built-in profiles, with invented values."""


def axis(end, serial="ACCC8E01", **counts):
    """`counts` are by direction."""
    items = [{"direction": way.rstrip("_"), "count": n, "adults": n // 2} for way, n in counts.items()]
    measurement = {"kind": "people-counts", "utcFrom": "2024-03-14T00:00:00Z", "utcTo": end, "items": items}
    return {"sensor": {"serial": serial}, "data": {"measurements": [measurement]}}


def xovis(end, logics, infos=None, sender=None):
    """`logics` is {id: {name of a count: value}}, and `infos` has the templates of some of them."""
    sender = sender or {"sensor_info": {"serial_number": "XS7"}}
    return {"logics_data": sender | {"logics": [
        {"id": logic, "name": "Line", "records": [
            {"from": 0, "to": end, "counts": [{"name": name, "value": n} for name, n in counts.items()]},
        ]} | ({"info": infos[logic]} if logic in (infos or {}) else {})
        for logic, counts in logics.items()
    ]}}


def milesight(end, *lines, nested=True):
    """Each of `lines` is its two totals."""

    def line(number, values):
        return {"line": number} | ({"total": values} if nested else values)

    return {
        "device_info": {"device_sn": "VS9"},
        "time_info": {"end_time": end},
        "line_total_data": [
            line(n, {"in_counted": came, "out_counted": went}) for n, (came, went) in enumerate(lines, 1)
        ],
        "line_periodic_data": [line(n, {"in": 5, "out": 4}) for n in range(1, len(lines) + 1)],
    }


def milesight_report(end, **sections):
    return {"device_info": {"device_sn": "VS9"}, "time_info": {"end_time": end}} | sections


def things_network(time, **message):
    return {"end_device_ids": {"device_id": "porch"}, "received_at": time} | message


def hikvision(
    time, method, came, went, namespace="http://www.hikvision.com/ver20/XMLSchema", kind=None, region=None,
    since=None, channel=1,
):
    details = f"<statisticalMethods>{method}</statisticalMethods>" if method else ""
    details += f"<regionsID>{region}</regionsID>" if region else ""
    if since:
        details += f"<TimeRange><startTime>{since}</startTime><endTime>{time}</endTime></TimeRange>"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<EventNotificationAlert version="2.0" xmlns="{namespace}">
  <macAddress>44:19:b6:01</macAddress>
  <channelID>{channel}</channelID>
  <dateTime>{time}</dateTime>
  <eventType>{kind or "PeopleCounting"}</eventType>
  <peopleCounting>
    {details}
    <enter>{came}</enter>
    <exit>{went}</exit>
  </peopleCounting>
</EventNotificationAlert>"""


def multipart(*parts):
    """Each of `parts` is a content type and its text."""
    return "".join(
        f'--edge\r\nContent-Disposition: form-data; name="p{n}"\r\nContent-Type: {kind}\r\n\r\n{text}\r\n'
        for n, (kind, text) in enumerate(parts)
    ) + "--edge--\r\n"


def punches(*rows):
    """Each of `rows` is a user, a local time and a status."""
    return "".join(f"{user}\t{time}\t{status}\t1\t0\t0\t0\r\n" for user, time, status in rows)
