"""What webhooks are sent, and what happens when they fail. Each is a receiver on loopback."""

import base64
import json
import time

import pytest

from alerted import OPEN, OVER, await_states, camera, hall_site, states
from engines import free_port
from harness import eventually
from receiver import SECRET, Answer, signature
from samples import event, mid_period

FULL = ("over_capacity", "hall")
CHATS = ("slack", "dingtalk", "feishu", "wecom")
TOKEN = "token-in-the-url"


def fill_and_empty(site):
    earlier = states(site)
    site.send(camera("hall", 11))
    await_states(site, *earlier, (*FULL, OPEN))
    site.send(camera("hall", 0))
    await_states(site, *earlier, (*FULL, OVER))


def chat_flags(receiver, chats=CHATS):
    return [f"--webhook={chat}+{receiver.url}/{chat}?key={TOKEN}" for chat in chats]


def config(folder, *webhooks):
    lines = []
    for webhook in webhooks:
        lines += ["[[webhooks]]", *(f"{key} = {json.dumps(value)}" for key, value in webhook.items())]
    (folder / "headcount.toml").write_text("\n".join(lines))
    return ["--config", folder / "headcount.toml"]


def deliveries(server, outcome):
    series = f'headcount_webhook_deliveries_total{{outcome="{outcome}"}} '
    return int(server.request("GET", "/metrics").body.partition(series)[2].split()[0])


def test_plain_json_is_the_alert_of_the_api_and_is_signed(serve, receiver):
    began = int(time.time())
    site = hall_site(serve(*receiver.flags), timezone="Asia/Shanghai")
    fill_and_empty(site)
    posts = receiver.posts(at_least=2)
    alert = site.listing("alerts")[0] | {"site_id": site.id}
    assert [post.body for post in posts] == [
        {"type": "alert.raised", "timestamp": alert["raised_at"], "data": alert | {"resolved_at": None}},
        {"type": "alert.resolved", "timestamp": alert["resolved_at"], "data": alert},
    ]
    assert len({post.headers["webhook-id"] for post in posts}) == 2
    for post in posts:
        assert post.is_signed_with(SECRET.encode()) and "." not in post.headers["webhook-id"]
        assert began <= int(post.headers["webhook-timestamp"]) <= time.time()
        assert post.headers.get_content_type() == "application/json"


def test_a_url_and_a_whsec_secret_can_come_from_files_that_variables_name(serve, receiver, tmp_path):
    key = bytes(range(32))
    (tmp_path / "secret").write_text(f"whsec_{base64.b64encode(key).decode()}\n")
    (tmp_path / "url").write_text(f"{receiver.url}/hook\n")
    env = {"HEADCOUNT_WEBHOOK": f"@{tmp_path}/url", "HEADCOUNT_WEBHOOK_SECRET": f"@{tmp_path}/secret"}
    hall_site(serve(env=env)).send(camera("hall", 11))
    assert receiver.posts(at_least=1)[0].is_signed_with(key)


def test_each_chat_service_gets_its_own_body_and_signature(serve, receiver):
    began = int(time.time())
    site = hall_site(serve(*chat_flags(receiver), "--webhook-secret", SECRET))
    site.send(camera("hall", 11))
    for chat in CHATS:
        receiver.first(f"/{chat}")
    site.send(camera("hall", 0))
    message = site.listing("alerts")[0]["message"]
    for turn, word in enumerate(["Alert", "Resolved"]):
        slack, dingtalk, feishu, wecom = (receiver.posts(f"/{chat}", 2)[turn] for chat in CHATS)
        text = f'[headcount] {word} at "{site.id}": {message}'
        assert slack.body == {"text": text, "mrkdwn": False}
        assert dingtalk.body == wecom.body == {"msgtype": "text", "text": {"content": text}}
        assert slack.query == feishu.query == wecom.query == {"key": TOKEN}

        milliseconds = dingtalk.query["timestamp"]
        sign = signature(SECRET.encode(), f"{milliseconds}\n{SECRET}".encode())
        assert dingtalk.query == {"key": TOKEN, "timestamp": milliseconds, "sign": sign}
        assert began <= int(milliseconds) / 1000 <= time.time()

        seconds = feishu.body["timestamp"]
        sign = signature(f"{seconds}\n{SECRET}".encode(), b"")
        assert feishu.body == {
            "msg_type": "text", "content": {"text": text}, "timestamp": seconds, "sign": sign,
        }
        assert began <= int(seconds) <= time.time()


def test_without_a_secret_a_chat_is_not_signed_and_a_zones_name_mentions_nobody(serve, receiver):
    name = '礼堂 <!channel> <at user_id="all"></at> <@all> & co'
    site = serve(*chat_flags(receiver)).new_site(mid_period(zones={"hall": {"name": name, "capacity": 1}}))
    site.send(camera("hall", 2))
    slack, dingtalk, feishu, wecom = (receiver.posts(f"/{chat}", 1)[0] for chat in CHATS)
    assert "&lt;!channel&gt;" in slack.body["text"] and "&amp; co" in slack.body["text"]
    for post in (slack, dingtalk, feishu, wecom):
        text = json.dumps(post.body, ensure_ascii=False)
        assert "礼堂" in text and not {"<", ">"} & set(text)
        assert post.query == {"key": TOKEN} and "sign" not in post.body


def test_the_longest_names_fit_the_2048_bytes_of_a_wecom_message(serve, receiver):
    settings = mid_period(zones={"hall": {"name": "<" * 256, "capacity": 1}})
    serve(*chat_flags(receiver, ["wecom"])).new_site(settings, "s" * 64).send(camera("hall", 2))
    assert len(receiver.posts("/wecom", 1)[0].body["text"]["content"].encode()) <= 2048


def test_a_notice_is_sent_again_under_its_id_and_later_ones_wait_their_turn(serve, receiver):
    receiver.answers["/hook"] = [Answer(500), Answer(429, headers={"Retry-After": 1})]
    site = hall_site(serve(*receiver.flags))
    fill_and_empty(site)
    fill_and_empty(site)
    receiver.await_told(site, [("raised", *FULL), ("resolved", *FULL)] * 2)
    tries = receiver.posts()[:3]
    assert len({(post.headers["webhook-id"], post.raw) for post in tries}) == 1
    assert len({post.headers["webhook-timestamp"] for post in tries}) == 3
    assert all(post.is_signed_with(SECRET.encode()) for post in tries)
    eventually(lambda: deliveries(site.server, "delivered") == 4)
    assert (deliveries(site.server, "failed"), deliveries(site.server, "abandoned")) == (2, 0)


def test_a_refusal_in_a_200_is_a_failure_and_no_log_has_a_token_or_a_secret(serve, receiver):
    refusals = {
        "dingtalk": {"errcode": 310000, "errmsg": f"sign not match {TOKEN}"},
        "feishu": {"code": 19021, "msg": f"sign match fail {TOKEN}"},
        "wecom": {"errcode": 93000, "errmsg": f"invalid webhook url {TOKEN}"},
    }
    for chat, refusal in refusals.items():
        receiver.answers[f"/{chat}"] = [Answer(200, json.dumps(refusal))]
    receiver.usual = Answer(200, '{"errcode": 0, "code": 0}')
    closed = f"http://user:{TOKEN}@127.0.0.1:{free_port()}/{TOKEN}?key={TOKEN}"
    server = serve(*chat_flags(receiver, refusals), "--webhook", closed, "--webhook-secret", SECRET)
    hall_site(server).send(camera("hall", 11))
    eventually(lambda: deliveries(server, "delivered") == 3 and deliveries(server, "failed") >= 4)
    assert [len(receiver.posts(f"/{chat}")) for chat in refusals] == [2, 2, 2]
    server.terminate()
    assert all(code in server.log for code in ("310000", "19021", "93000"))
    stored = b"".join(file.read_bytes() for file in server.folder.iterdir())
    assert TOKEN.encode() not in stored and SECRET.encode() not in stored


def test_a_notice_that_is_turned_away_three_times_is_given_up_and_no_redirect_is_followed(serve, receiver):
    moved = Answer(307, headers={"Location": f"{receiver.url}/elsewhere"})
    receiver.answers["/hook"] = [moved, Answer(404), Answer(400)]
    site = hall_site(serve(*receiver.flags))
    fill_and_empty(site)
    receiver.await_told(site, [("resolved", *FULL)])
    assert deliveries(site.server, "abandoned") == 1 and receiver.posts("/elsewhere") == []


@pytest.mark.stores("embedded", "shared")
def test_notices_that_wait_at_a_restart_arrive_after_it_in_order(make_server, receiver):
    receiver.usual = Answer(503)
    site = hall_site(make_server(*receiver.flags))
    fill_and_empty(site)
    receiver.posts(at_least=1)
    assert site.server.terminate() == 0
    receiver.usual = Answer(200)
    site.server.start()
    receiver.await_told(site, [("raised", *FULL), ("resolved", *FULL)])


def test_a_webhook_gets_only_its_site_and_kinds_and_waits_for_no_other(serve, receiver, tmp_path):
    server = serve("--webhook-secret", SECRET, *config(
        tmp_path,
        {"url": f"http://127.0.0.1:{free_port()}/closed"},
        {"url": f"{receiver.url}/north", "site": "north", "secret": "its own"},
        {"url": f"{receiver.url}/full", "kinds": ["over_capacity", "source_down"]},
        {"url": f"{receiver.url}/chat", "format": "wecom", "site": "north", "kinds": ["over_capacity"]},
    ))
    south, north = (hall_site(server, site_id=site_id) for site_id in ("south", "north"))
    for site in (south, north):
        site.send(event("gym", count=5))
        await_states(site, ("correction_differs", "gym", OPEN))
        site.send(camera("hall", 11))
        receiver.await_told(site, [("raised", *FULL)], "/full")
    receiver.await_told(north, [("raised", "correction_differs", "gym"), ("raised", *FULL)], "/north")
    assert [post.is_signed_with(b"its own") for post in receiver.posts("/north")] == [True, True]
    (chat,) = receiver.posts("/chat", 1)
    assert '"north"' in chat.body["text"]["content"] and "capacity" in chat.body["text"]["content"]


@pytest.mark.parametrize("webhook, cause", [
    ({}, "needs a secret"),
    ({"url": f"ftp://127.0.0.1/{TOKEN}"}, "https://"),
    ({"format": "teams"}, "format must be one of"),
    ({"secret": f"whsec_!{TOKEN}"}, "base 64"),
    ({"secret": "@missing"}, "cannot be read"),
    ({"secret": TOKEN, "kinds": ["over_capcity"]}, "over_capcity"),
    ({"secrte": TOKEN}, "secrte"),
])
def test_a_bad_webhook_stops_the_start_and_its_token_is_not_shown(serve, receiver, tmp_path, webhook, cause):
    server = serve(*config(tmp_path, {"url": f"{receiver.url}/{TOKEN}"} | webhook), start=False).launch()
    assert server.wait() == 2
    assert cause in server.log and TOKEN not in server.log
