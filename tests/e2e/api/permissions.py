"""Who may call what. It is written apart from the server's own table, so that each checks the other."""

from catalogue import PUBLIC, S

NO_KEY_NEEDED = frozenset()
ADMINS = frozenset({"admin"})
STAFF = ADMINS | {"staff"}
SENDERS = STAFF | {"ingest"}
TEACHERS = STAFF | {"teacher"}
COUNTERS = TEACHERS | {"counts"}
ANY_KEY = SENDERS | COUNTERS

TABLE = {
    NO_KEY_NEEDED: """
        GET /, GET /healthz, GET /readyz, GET /iclock/cdata, POST /iclock/cdata, GET /iclock/getrequest,
        POST /iclock/devicecmd, GET P, GET P/page, GET P/badge.svg, POST S/check-ins, GET S/presence""",
    ANY_KEY: """
        GET /v1/session, POST /v1/session, DELETE /v1/session, GET /openapi.json, GET /v1/node,
        GET /v1/clock, GET S""",
    SENDERS: """
        POST S/events, POST S/admit, POST S/ingest/{profile}, POST S/import, POST S/sketches/{name},
        POST S/swipe, POST S/uploads, POST S/uploads/{trace_id}/events, POST S/uploads/{trace_id}/end,
        POST S/tokens, GET S/tokens/secret, POST S/heartbeats""",
    COUNTERS: """
        GET /v1/sites, GET /metrics, GET S/occupancy, GET S/live, GET S/stats, GET S/periods, GET S/unique,
        GET S/rankings/zones, GET S/status, GET S/sketches, GET S/sketches/{name}, GET S/forecast,
        GET S/changes""",
    STAFF: """
        GET /v1/sources, GET S/people, GET S/events, GET S/corrections, GET S/rejected, GET S/reconciliations,
        GET S/rankings/people, GET S/devices, GET S/alerts, GET S/roster, GET S/roster/{person_id},
        GET /v1/alerts, GET S/estimates, POST S/alerts/{id}/acknowledge,
        GET S/excuses, POST S/excuses, DELETE S/excuses/{id}, GET S/voids, GET S/uploads,
        GET S/cards/lookalikes""",
    TEACHERS: """
        GET S/attendance, GET S/attendance/totals, GET S/lessons, PUT S/lessons/{class}/{date},
        DELETE S/lessons/{class}/{date}, PUT S/marks, POST S/lessons/{class}/{date}/code,
        DELETE S/phones/{person_id},
        GET S/muster, GET S/musters, POST S/musters, GET S/musters/{id}, POST S/musters/{id}/end,
        PATCH S/musters/{id}, PUT S/musters/{id}/people/{person_id}""",
    ADMINS: """
        GET /v1/keys, POST /v1/keys, DELETE /v1/keys/{name}, POST /v1/keys/{name}/invitations,
        PUT S, PATCH S, DELETE S, POST S/roster, PUT S/roster, PUT S/roster/{person_id},
        DELETE S/roster/{person_id}, POST S/roster/{person_id}/cards, POST S/reconcile,
        POST S/rejected/replay, DELETE S/sketches/{name}, POST S/erase, GET S/audit, GET /v1/audit,
        PATCH S/roster/{person_id}, POST S/voids, DELETE S/voids/{id}, POST S/moves,
        POST S/timetable, PUT S/timetable,
        POST /v1/clock/confirm""",
}
FOR_ALL_SITES = {"/metrics", "/v1/clock/confirm"}
ROLES = {
    tuple(entry.replace(" S", f" {S}").replace("GET P", f"GET {PUBLIC}").split()): roles
    for roles, entries in TABLE.items()
    for entry in entries.split(",")
}


def refusal(sample, role, site):
    """The status that refuses a key with that role and site, or None. No role stands for no valid key."""
    roles = ROLES[sample.operation]
    # A socket needs a key only to name its own person.
    if sample.route == f"{S}/presence" and "person_id" in sample.parameters:
        roles = SENDERS
    if roles == NO_KEY_NEEDED:
        return None
    if role is None:
        return 401
    # A device may be somebody's own, and a sketch's registers can be asked whether they hold an id.
    if "device_id" in sample.parameters or sample.parameters.get("format") == "redis":
        roles &= STAFF
    if sample.route == f"{S}/tokens" and sample.body.get("members"):
        roles &= STAFF
    elsewhere = site is not None and (sample.site not in (None, site) or sample.route in FOR_ALL_SITES)
    return 403 if role not in roles or elsewhere else None
