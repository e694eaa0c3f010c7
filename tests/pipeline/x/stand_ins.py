"""X's API and oEmbed, and xAI's chat service, on loopback. Every account and post here is invented."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from html import escape

import grpc
from xai_sdk.proto import chat_pb2, chat_pb2_grpc, sample_pb2, usage_pb2

from graftwork.pipeline.sources.x.oembed import KNOWN_POST
from tests.web_server import Reply

FIRST = 1_900_000_000_000_000_000
USERS = {
    name: {"id": str(n), "username": name.title(), "name": f"Sample {name}"}
    for n, name in enumerate(["ann", "bob", "cyd"], 1)
}
KINDS = {"replies": "replied_to", "quotes": "quoted", "reposts": "retweeted"}


def number(n):
    """Posts are a second apart."""
    return str(FIRST + (n * 1000 << 22))


def node(n):
    return f"social:x:{number(n)}"


def url(n):
    return f"https://x.com/anyone/status/{number(n)}"


def post(n, text, by="ann", to=None, links=None, **more):
    """A post as API v2 gives it. `replies`, `quotes` and `reposts` take another post's n."""
    references = [{"type": kind, "id": number(more.pop(key))} for key, kind in KINDS.items() if key in more]
    entry = {
        "id": number(n),
        "text": text,
        "author_id": USERS[by]["id"],
        "public_metrics": {"like_count": 3, "retweet_count": 1},
    }
    entry |= {"referenced_tweets": references} if references else {}
    entry |= {"in_reply_to_user_id": USERS[to]["id"]} if to else {}
    entry |= (
        {"entities": {"urls": [{"url": s, **({"expanded_url": e} if e else {})} for s, e in links.items()]}}
        if links
        else {}
    )
    return entry | more


def page(*posts, included=(), **more):
    return {"data": list(posts), "includes": {"users": list(USERS.values()), "tweets": list(included)}, **more}


class FakeX:
    """It bills each post and user that it returns, as X's pricing page says, until `credits` run out.

    With `post_names` it knows only the names in X's OpenAPI description, and refuses the older ones.
    """

    def __init__(self, web):
        self.web, self.posts, self.protected, self.billed = web, {}, set(), []
        self.usd, self.credits, self.post_names = 0, 100, False
        web.routes |= {"/2/tweets": self.lookup, "/2/tweets/search/recent": self.search, "/oembed": self.oembed}

    def add(self, *posts):
        self.posts |= {entry["id"]: entry for entry in posts}

    def refusal(self, request):
        if request.headers["Authorization"] != "Bearer sample-token":
            return Reply({"title": "Unauthorized", "detail": "Unauthorized", "status": 401}, 401)
        if self.usd >= self.credits:
            return Reply({"title": "CreditsDepleted", "detail": "Your account has no credits for this request."}, 402)
        unknown = "tweet.fields" if self.post_names else "post.fields"
        if unknown in request.query:
            return Reply({"errors": [{"message": f"The query parameter [{unknown}] is not one of [ids]"}]}, 400)
        return None

    def answer(self, request, ids, **more):
        if refusal := self.refusal(request):
            return refusal
        self.billed += ids
        expansions = request.query["expansions"].split(",")
        entries = [self.posts[id] for id in ids]
        wanted = []
        if {"referenced_tweets.id", "referenced_posts"}.intersection(expansions):
            wanted = [reference["id"] for entry in entries for reference in entry.get("referenced_tweets", ())]
        included = [self.posts[id] for id in dict.fromkeys(wanted) if id in self.posts]
        missing = [self.error(id, "referenced_tweets.id") for id in wanted if id not in self.posts]
        more["errors"] = more.get("errors", []) + missing
        authored = entries + included if "referenced_tweets.id.author_id" in expansions else entries
        users = [user for user in USERS.values() if any(entry["author_id"] == user["id"] for entry in authored)]
        self.usd += 0.005 * len({entry["id"] for entry in entries + included}) + 0.01 * len(users)
        found = {"data": entries, "includes": {"users": users, "tweets": included}} if ids else {}
        body = json.dumps(found | {key: value for key, value in more.items() if value})
        if self.post_names:
            body = re.sub(r'(note_|referenced_|")tweet(s?":)', r"\1post\2", body)
        return json.loads(body)

    def error(self, id, parameter):
        kind, title = (
            ("not-authorized-for-resource", "Authorization Error")
            if id in self.protected
            else ("resource-not-found", "Not Found Error")
        )
        about = {"resource_id": id, "value": id, "parameter": parameter, "resource_type": "tweet"}
        return about | {
            "title": title,
            "detail": f"{title}: [{id}].",
            "type": f"https://api.twitter.com/2/problems/{kind}",
        }

    def lookup(self, request):
        ids = request.query["ids"].split(",")
        shown = [id for id in ids if id in self.posts and id not in self.protected]
        return self.answer(request, shown, errors=[self.error(id, "ids") for id in ids if id not in shown])

    def search(self, request):
        asked, size = request.query, int(request.query["max_results"])
        assert 10 <= size <= 100
        below = int(asked.get("next_token") or asked.get("until_id") or 2**64)
        ids = [id for id in sorted(self.posts, reverse=True) if int(asked.get("since_id", 0)) < int(id) < below]
        meta = {"result_count": len(ids[:size])} | ({"next_token": ids[size - 1]} if len(ids) > size else {})
        return self.answer(request, ids[:size], meta=meta)

    def oembed(self, request):
        id = request.query["url"].rpartition("/")[2]
        entry = post(0, "The first post of all.") if id == KNOWN_POST else self.posts.get(id)
        if not entry or id in self.protected:
            return Reply("<html>Nothing to see here</html>", 403 if id in self.protected else 404)
        user = next(user for user in USERS.values() if user["id"] == entry["author_id"])
        words = entry["text"].replace("\n", "<br>")
        footer = (
            f'&mdash; {escape(user["name"])} (@{user["username"]}) <a href="{request.query["url"]}">March 13, 2025</a>'
        )
        html = f'<blockquote class="twitter-tweet"><p lang="en" dir="ltr">{words}</p>{footer}</blockquote>\n\n'
        return {"author_name": user["name"], "author_url": f"https://twitter.com/{user['username']}", "html": html}


class FakeGrok(chat_pb2_grpc.ChatServicer):
    """`cites` answers a search, `relays` a post's URL, and `fails` is a gRPC status for the next call."""

    def __init__(self):
        self.cites, self.relays, self.fails, self.requests = [], {}, None, []
        self.prose, self.usd = "A summary by the model.", 0.02
        self.server = grpc.server(ThreadPoolExecutor(2))
        chat_pb2_grpc.add_ChatServicer_to_server(self, self.server)
        self.host = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def GetCompletion(self, request, context):
        self.requests.append(request)
        if dict(context.invocation_metadata())["authorization"] != "Bearer sample-key":
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "Incorrect API key provided: an***ey.")
        if self.fails:
            context.abort(self.fails, "scripted")
        told = self.relays.get(request.messages[-1].content[0].text.rpartition("/")[2], self.prose)
        message = chat_pb2.CompletionMessage(
            role=chat_pb2.ROLE_ASSISTANT, content=told if isinstance(told, str) else json.dumps(told)
        )
        return chat_pb2.GetChatCompletionResponse(
            outputs=[chat_pb2.CompletionOutput(finish_reason=sample_pb2.REASON_STOP, message=message)],
            citations=self.cites,
            usage=usage_pb2.SamplingUsage(cost_in_usd_ticks=None if self.usd is None else round(self.usd * 1e10)),
        )
