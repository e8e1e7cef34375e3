"""What a fault does to a call. Each replies to it, and returns whether the fault really struck."""

import signal
import time
from contextlib import closing, suppress
from dataclasses import replace

import psutil
import redis

from tests.chaos.cluster import MODEL_TIMEOUT
from tests.chaos.forges import Stage
from tests.support.proxy import Answer
from tests.support.waiting import wait_until
from workers.stack.ledger import is_alive

FORGE_TIMEOUT = 15
# A call is held only so long for something to overtake it, or it would become a hang.
HOLD_SECONDS = 8


def _victim(hit):
    """The caller. If it is dead or draining there is none, and the call goes through."""
    worker = hit.cluster.caller(hit.call)
    if worker and not hit.cluster.is_draining(worker):
        return worker
    hit.reply(hit.forward())
    return None


def kill_before(hit):
    return bool(worker := _victim(hit)) and hit.cluster.end(worker)


def kill_after(hit):
    """The forge has done what was asked, and the worker never hears of it."""
    if not (worker := _victim(hit)):
        return False
    if (answer := hit.forward()).status >= 300:
        hit.reply(answer)
        return False
    return hit.cluster.end(worker)


def poison(hit):
    hit.change.poisonous = True
    if worker := hit.cluster.caller(hit.call):
        hit.cluster.end(worker)
    return True


def drain(hit):
    """Only counts if the worker goes on to give this review's verdict before it exits."""
    if not (worker := _victim(hit)):
        return False
    hit.cluster.end(worker, signal.SIGTERM)
    time.sleep(1)
    hit.reply(hit.forward())
    wait_until(lambda: not is_alive(worker), "the drained worker to exit", timeout=180)
    return hit.change.judged[hit.change.heads[0]].is_set()


def empty_redis(hit):
    """With the workers paused for a moment, so that the job's message is in it."""
    cluster = hit.cluster
    with cluster.servers_lock, closing(redis.Redis.from_url(cluster.redis.url)) as server:
        workers = cluster.workers
        try:
            _signal(workers, signal.SIGSTOP)
            for client in server.client_list():
                server.client_unblock(client["id"])
            hit.reply(hit.forward())
            waiting, _ = server.pipeline().llen("reviews").flushall().execute()
        finally:
            _signal(workers, signal.SIGCONT)
    return waiting > 0


def _signal(workers, which):
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.send_signal(which)


def restart_redis(hit):
    with hit.cluster.servers_lock:
        hit.cluster.redis.process.stop()
        hit.reply(hit.forward())
        hit.cluster.redis.process.start()
    return True


def restart_postgres(hit):
    """Between the forge's accepting a write and Agnus's noting it."""
    with hit.cluster.servers_lock:
        answer = hit.forward()
        hit.cluster.postgres.process.stop()
        hit.reply(answer)
        time.sleep(1)
        hit.cluster.postgres.process.start()
    return True


def duplicate(hit):
    """Once under the same delivery id, and once under another."""
    hit.reply(first := hit.forward())
    again = hit.forward()
    headers, name = hit.call.headers, hit.cluster.forge.delivery_header
    headers[name] = headers[name][::-1]
    return first.status == again.status == hit.forward().status == 202


def reorder(hit):
    """The webhook of the first head arrives after that of the second."""
    hit.reply(Answer(202))
    first, second = hit.change.heads
    if hit.cluster.forge.announced_head(hit.call) == first:
        hit.change.push_again()
    overtaken = hit.change.pushed_again and hit.change.announced[second].wait(60)
    return hit.forward().status == 202 and overtaken


def drop(hit):
    hit.reply(Answer(202))
    return True


def overtake(hit):
    """A second push, whose review is given time to finish while this call of the first waits."""
    worker = hit.cluster.caller(hit.call)
    hit.change.push_again()
    hit.change.judged[hit.change.heads[1]].wait(hit.call.began + HOLD_SECONDS - time.monotonic())
    # Or the proxy itself would make a write land later than any lease allows for.
    awaited = worker and is_alive(worker) and time.monotonic() < hit.call.began + FORGE_TIMEOUT
    hit.reply(hit.forward() if awaited else None)
    return True


def push_afterwards(hit):
    hit.reply(hit.forward())
    hit.change.push_again()
    return hit.change.announced[hit.change.heads[1]].wait(60)


def push_unannounced(hit):
    """A second push to a reviewed pull request, of which no webhook arrives."""
    hit.change.silenced = True
    return push_afterwards(hit)


def limit(hit):
    hit.reply(Answer(429, b"{}", (("Retry-After", "2"),)))
    return True


def fail_before(hit):
    hit.reply(Answer(500, b"{}"))
    return True


def fail_after(hit):
    accepted = hit.forward().status < 300
    return fail_before(hit) and accepted


def land_late(hit):
    """A gateway gives up on a write, which the forge finishes all the same."""
    hit.reply(Answer(504))
    time.sleep(hit.cluster.lease / 2)
    return hit.forward().status < 300


def fail_midway(hit):
    begun = hit.cluster.forge.begin_review(hit.call, hit.forward)
    return fail_before(hit) and begun


def hang_before(hit):
    """Only counts if the caller lived long enough to give up."""
    worker = hit.cluster.caller(hit.call)
    time.sleep((MODEL_TIMEOUT if hit.stage is Stage.MODEL else FORGE_TIMEOUT) + 1)
    hit.reply(None)
    return bool(worker) and is_alive(worker)


def hang_after(hit):
    hit.forward()
    return hang_before(hit)


def cut(hit):
    answer = hit.forward()
    hit.reply(replace(answer, cut_at=len(answer.body) // 2))
    return len(answer.body) > 0
