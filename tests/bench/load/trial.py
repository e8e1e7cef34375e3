"""Sends one reviewer webhooks, and reads from the proxy what it did about them."""

import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import islice
from urllib.parse import urlsplit

from tests.bench.load.changes import REMARKS
from tests.bench.load.usage import PeakMemory
from tests.support.model import calling, read_file

SENDERS = 4  # a forge delivers webhooks from a few connections
LONE_PULL_AFTER = 3  # seconds into the burst
PATIENCE = 900


@dataclass(frozen=True, kw_only=True)
class OneByOne:
    cpu: float  # seconds a review
    api_calls: float  # the median of a review
    git_calls: float
    model_calls: float
    latencies: list[float]  # to its last write, less the model's delay
    to_findings: list[float]  # likewise, to the write that holds the findings


@dataclass(frozen=True, kw_only=True)
class Burst:
    drained: float
    megabytes: float
    cpu: float  # seconds a review
    acknowledgements: list[float]
    lone_pull: float  # from its webhook to its review, the model's delay included


class Trial:
    def __init__(self, reviewer, proxy, model):
        self.reviewer, self.proxy, self.model = reviewer, proxy, model
        self._changes = {}
        model.respond = self._reply

    def one_by_one(self, pulls, *, model_delay):
        self.model.delay = model_delay
        self.reviewer.wait_until_idle()
        cpu, asked = self.reviewer.usage.cpu(), len(self.model.requests)
        latencies, to_findings, starts = [], [], []
        for pull in pulls:
            starts.append(len(self.proxy.calls))
            sent, _ = self._send(pull)
            latencies.append(self._posted([pull], starts[-1])[pull.sha] - sent - model_delay)
            holding = (c for c in self.proxy.calls[starts[-1] :] if REMARKS[0].encode() in c.body)
            to_findings += [call.ended - sent - model_delay for call in islice(holding, 1)]
            time.sleep(0.3)  # for the calls that follow the review
        self.reviewer.wait_until_idle()
        ends = [*starts[1:], len(self.proxy.calls)]
        calls = [self.proxy.calls[start:end] for start, end in zip(starts, ends, strict=True)]
        return OneByOne(
            cpu=(self.reviewer.usage.cpu() - cpu) / len(pulls),
            api_calls=statistics.median(sum(call.is_api for call in each) for each in calls),
            git_calls=statistics.median(sum(not call.is_api for call in each) for each in calls),
            model_calls=(len(self.model.requests) - asked) / len(pulls),
            latencies=latencies,
            to_findings=to_findings,
        )

    def with_reads(self, pulls, paths, *, model_delay):
        """The model first reads five files that it draws from `paths`. None without tools."""
        if not self.reviewer.has_tools:
            return None

        def react(request):
            if not any(each["role"] == "tool" for each in request["messages"]):
                return calling(*map(read_file, drawing.sample(paths, 5)))
            return None

        drawing, self.model.react = random.Random(1), react
        try:
            return self.one_by_one(pulls, model_delay=model_delay)
        finally:
            self.model.react = None

    def burst(self, pulls, lone_pull, *, model_delay):
        self.model.delay = model_delay
        self.reviewer.wait_until_idle()
        cpu, start, began = self.reviewer.usage.cpu(), len(self.proxy.calls), time.monotonic()
        with PeakMemory(self.reviewer.usage) as memory, ThreadPoolExecutor(SENDERS) as senders:
            deliveries = senders.map(self._send, pulls)
            time.sleep(LONE_PULL_AFTER)
            lone_sent, _ = self._send(lone_pull)
            acknowledgements = [took for _, took in deliveries]
            posted = self._posted([*pulls, lone_pull], start)
        return Burst(
            drained=max(posted.values()) - began,
            megabytes=memory.megabytes,
            cpu=(self.reviewer.usage.cpu() - cpu) / len(posted),
            acknowledgements=acknowledgements,
            lone_pull=posted[lone_pull.sha] - lone_sent,
        )

    def _reply(self, prompt):
        added = self._changes[re.search(r"change-\d{4}", prompt)[0]].added
        shown = [line for line in added if line[0] in prompt and line[2] in prompt]
        return self.reviewer.model_reply(shown[:1] + shown[1:][-1:])

    def _send(self, pull):
        """When it was sent, and how long the answer took."""
        self._changes[pull.change.name] = pull.change
        url = urlsplit(self.reviewer.webhook_url)
        headers = pull.delivery(self.reviewer.secrets[pull.repository])
        sent = time.monotonic()
        with closing(HTTPConnection(url.netloc, timeout=PATIENCE)) as connection:
            connection.request("POST", url.path, pull.payload, headers)
            reply = connection.getresponse()
            body = reply.read()
        assert reply.status in (200, 202), body
        return sent, time.monotonic() - sent

    def _posted(self, pulls, start):
        """Waits for their reviews. Gives the time when the forge had each, by commit."""
        ending, give_up_at = {}, time.monotonic() + PATIENCE
        while len(ending) < len(pulls) or not all(call.ended for call in ending.values()):
            assert time.monotonic() < give_up_at, f"Only {len(ending)} reviews were posted."
            time.sleep(0.05)
            fresh = self.proxy.calls[start:]
            start += len(fresh)
            for call in (call for call in fresh if call.is_api and call.method == "POST"):
                ending |= {
                    pull.sha: call for pull in pulls if self.reviewer.ends_review(call, pull)
                }
        assert all(call.status == 201 for call in ending.values())
        return {sha: call.ended for sha, call in ending.items()}
