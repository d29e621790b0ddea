"""Training and evaluating: epochs, batches, and the sharing of a batch among threads.

Each sum is made by one thread, in an order that doesn't depend on how many there are. So neither do the weights.
"""

from typing import Any

from raamsim.engine import arguments
from raamsim.engine.arguments import GAP, ITEMS_AT_ONCE, PANELS_AT_ONCE, THREAD_ROOM
from raamsim.engine.kernel import online, optimisers, playing, products, team
from raamsim.engine.kernel.lanes import helper, splat, store
from raamsim.engine.kernel.playing import BACKWARD, FORWARD
from raamsim.engine.kernel.shuffling import random_number, shuffle
from raamsim.engine.kernel.tables import (
    Job,
    doubles,
    floats,
    ints,
    item_at,
    job_at,
    layer_at,
    player_at,
    tape_at,
    update_at,
)
from raamsim.engine.layers import LANES

_PLAY, _PACK, _LEARN = range(3)  # The phases of a batch.


def main(task: int, address: int) -> None:
    job = job_at(address, 0)
    if task == arguments.EVALUATE:
        _evaluate(job)
    elif task == arguments.SHUFFLE:
        shuffle(job, job.first_epoch)
    elif task == arguments.TRAIN:
        _train(job)
        for thread in range(job.threads):
            team.dismiss(team.board_of(job.boards, thread))
    else:
        thread = task - arguments.TRAIN
        while team.wait_for_tasks(team.board_of(job.boards, thread)):
            _take_tasks(job, thread)


@helper
def _train(job: Job) -> None:
    cursor = job.cursor
    for layer in range(job.layer_count if job.batch > 1 else 0):
        products.transpose(job, layer, 0, layer_at(job.layers, layer).panels)
    for epoch in range(job.epochs):
        shuffle(job, job.first_epoch + epoch)
        job.noise_key = random_number(job.seed + 1, job.first_epoch + epoch)
        job.rate, job.momentum = doubles(job.rates)[epoch], doubles(job.momenta)[epoch]
        if job.momentum == 0 and cursor == 0 and job.wanted:
            _clear(job.velocity, job.weight_count)  # An online step doesn't keep it up, so it must not come back.
        while cursor < job.item_count and job.items_played < job.wanted:
            end = min(cursor + job.batch, job.item_count)
            doubles(job.errors)[epoch] += _learn_batch(job, cursor, end)
            job.items_played += end - cursor
            cursor = end
        for layer in range(job.layer_count):
            online.finish_change(job, layer)
        if job.items_played >= job.wanted:
            return
        cursor = 0


@helper
def _learn_batch(job: Job, first: int, end: int) -> float:
    """Play the items at these places in the order, and learn at each LEARN. Returns their squared error."""
    _seat_players(job, first, end)
    error, is_finished, job.is_fresh = 0.0, False, True
    while not is_finished:
        _share(job, _PLAY, _squads(job))
        is_finished, job.is_fresh = True, False
        for number in range(job.player_count):
            player = player_at(job.players, number)
            optimisers.log_uses(job, player)
            error += player.error
            player.first_op = player.learn_op + 1
            is_finished &= player.first_op >= player.end_op
        _change_weights(job)
    return error


@helper
def _seat_players(job: Job, first: int, end: int) -> None:
    """Give a player and a frame to each item at these places in the order."""
    job.player_count, frame = end - first, job.frames
    for number in range(job.player_count):
        player = player_at(job.players, number)
        player.item = ints(job.order)[first + number]
        item = item_at(job.items, player.item)
        tape = tape_at(job.tapes, item.tape)
        player.frame, player.frame_size, player.result = frame, tape.frame_size, tape.result
        player.first_slot, player.first_op, player.end_op = item.first_slot, tape.first_op, tape.end_op
        player.first_live = tape.first_live
        job.steps_played += tape.steps
        frame += tape.frame_size + GAP


@helper
def _change_weights(job: Job) -> None:
    pieces = 0
    for layer in range(job.layer_count):
        update = update_at(job.updates, layer)
        if update.uses:
            online.finish_change(job, layer)
            optimisers.plan(job, layer)
        if update.uses == 1 and job.batch == 1 and not job.adam:
            online.begin_change(job, layer)
            update.uses = 0
        pieces += _pieces(job, layer)
    if pieces:
        _share(job, _PACK, 2 * job.layer_count)
        _share(job, _LEARN, pieces)
        for layer in range(job.layer_count):
            update_at(job.updates, layer).uses = 0


@helper
def _share(job: Job, phase: int, tasks: int) -> None:
    """The leader is thread 0. Its tasks are posted last, so that no assistant is tempted by them."""
    if job.threads == 1:
        for task in range(tasks):
            _do_task(job, phase, task, 0)
        return
    for thread in range(job.threads - 1, -1, -1):
        first, end = tasks * thread // job.threads, tasks * (thread + 1) // job.threads
        team.post(team.board_of(job.boards, thread), phase, first, end)
    _take_tasks(job, 0)
    for thread in range(job.threads):
        team.wait_until_finished(team.board_of(job.boards, thread))


@helper
def _take_tasks(job: Job, thread: int) -> None:
    """Its own, and then any that are left. It stops if more of its own have come."""
    own = team.board_of(job.boards, thread)
    for turn in range(job.threads):
        board = team.board_of(job.boards, (thread + turn) % job.threads)
        while turn == 0 or not team.has_tasks(own):
            phase, task = team.take(board)
            if task == team.NO_TASK:
                break
            _do_task(job, phase, task, thread)
            team.finish_task(board)


@helper
def _do_task(job: Job, phase: int, task: int, thread: int) -> None:
    if phase == _PLAY:
        first, end = _first_of_squad(job, task), _first_of_squad(job, task + 1)
        for number in range(first, end if job.is_fresh else first):
            player = player_at(job.players, number)
            _clear(player.frame + job.shadow + player.first_live, player.frame_size - player.first_live)
        playing.play(job, first, end, FORWARD)
        playing.play(job, first, end, BACKWARD)
    elif phase == _PACK and task % 2:
        optimisers.pack_errors(job, task // 2)
    elif phase == _PACK:
        optimisers.pack_inputs(job, task // 2)
    else:
        layer = 0
        while task >= _pieces(job, layer):
            task -= _pieces(job, layer)
            layer += 1
        first = task * PANELS_AT_ONCE
        end = min(first + PANELS_AT_ONCE, layer_at(job.layers, layer).panels)
        optimisers.learn_panels(job, layer, first, end, job.rooms + thread * THREAD_ROOM)


@helper
def _clear(start: int, floats: int) -> None:
    for at in range(start, start + floats, LANES):
        store(at, splat(0.0))


@helper
def _pieces(job: Job, layer: int) -> Any:
    """Return into how many tasks a layer's update falls."""
    return (layer_at(job.layers, layer).panels - 1) // PANELS_AT_ONCE + 1 if update_at(job.updates, layer).uses else 0


@helper
def _squads(job: Job) -> Any:
    """Return into how many squads a batch's items fall: the same number for each thread."""
    if job.batch == 1:
        return 1
    return job.threads * ((job.batch - 1) // (job.threads * ITEMS_AT_ONCE) + 1)


@helper
def _first_of_squad(job: Job, squad: int) -> Any:
    """An item's work goes with the size of its frame, so each squad gets an equal stretch of the frames."""
    if squad == 0 or squad == _squads(job):
        return job.player_count if squad else 0
    last = player_at(job.players, job.player_count - 1)
    border = job.frames + (last.frame + last.frame_size - job.frames) * squad // _squads(job)
    for number in range(job.player_count):
        player = player_at(job.players, number)
        if player.frame + player.frame_size // 2 >= border:
            return number
    return job.player_count


@helper
def _evaluate(job: Job) -> None:
    """Play the items forward, each on its row of `given`, into its row of `results`."""
    given, results = floats(job.given), floats(job.results)
    for first in range(0, job.item_count, ITEMS_AT_ONCE):
        _seat_players(job, first, min(first + ITEMS_AT_ONCE, job.item_count))
        for number in range(job.player_count):
            frame = floats(player_at(job.players, number).frame)
            for j in range(job.given_width):
                frame[j] = given[(first + number) * job.given_width + j]
        playing.play(job, 0, job.player_count, FORWARD)
        for number in range(job.player_count):
            player = player_at(job.players, number)
            result = floats(player.frame + player.result)
            for j in range(job.result_width):
                results[(first + number) * job.result_width + j] = result[j]
