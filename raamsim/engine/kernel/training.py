"""Training and evaluating: epochs, batches, and the sharing of a large network's batch among threads.

Each sum is made by one thread, in an order that doesn't depend on how many there are. So neither do the weights.
"""

from typing import Any

from raamsim.engine import arguments
from raamsim.engine.arguments import GAP, ITEMS_AT_ONCE
from raamsim.engine.kernel import optimisers, playing, team
from raamsim.engine.kernel.lanes import helper
from raamsim.engine.kernel.optimisers import PANELS_AT_ONCE
from raamsim.engine.kernel.shuffling import random_number, shuffle
from raamsim.engine.kernel.tables import Group, Job, doubles, floats, group_at, ints, item_at, job_at, layer_at, tape_at

_PLAY, _PACK, _LEARN = range(3)  # The phases of a shared batch.
# Small groups can be shared out evenly. A thread takes many of them through a layer together.
_ITEMS_IN_SHARED_GROUP, _MOST_ITEMS_TOGETHER = 2, 16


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
    for epoch in range(job.epochs):
        shuffle(job, job.first_epoch + epoch)
        job.noise_key = random_number(job.seed + 1, job.first_epoch + epoch)
        job.rate, job.momentum = doubles(job.rates)[epoch], doubles(job.momenta)[epoch]
        while cursor < job.item_count:
            if job.items_played >= job.wanted:
                return
            end = min(cursor + job.batch, job.item_count)
            doubles(job.errors)[epoch] += _learn_batch(job, cursor, end)
            job.items_played += end - cursor
            cursor = end
        cursor = 0


@helper
def _learn_batch(job: Job, first: int, end: int) -> float:
    """Play the items at these places in the order, and learn at each LEARN. Returns their squared error."""
    most_rows = _ITEMS_IN_SHARED_GROUP if job.is_large else ITEMS_AT_ONCE
    job.group_count, start = 0, job.frames
    while first < end:
        group = group_at(job.groups, job.group_count)
        shared = _form_group(job, group, first, min(first + most_rows, end), start)
        job.steps_played += group.rows * shared.steps
        job.group_count += 1
        first += group.rows
        start += group.rows * group.stride + GAP
    error, is_finished = 0.0, False
    while not is_finished:
        if job.is_large:
            _share(job, _PLAY, _squads(job))
        is_finished = True
        for number in range(job.group_count):
            group = group_at(job.groups, number)
            if not job.is_large:
                playing.play_alone(job, group)
            optimisers.log_uses(job, group)
            error += group.error
            group.first_op = group.learn_op + 1
            is_finished &= group.first_op >= group.end_op
        _change_weights(job)
    return error


@helper
def _form_group(job: Job, group: Group, first: int, last: int, start: int) -> Any:
    """Of the items from `first` on that share a tape. Returns that tape."""
    order = ints(job.order)
    number = item_at(job.items, order[first]).tape
    end = first + 1
    while end < last and item_at(job.items, order[end]).tape == number:
        end += 1
    shared = tape_at(job.tapes, number)
    group.first_item, group.rows = first, end - first
    group.start, group.stride = start, shared.frame_size
    group.first_op = group.at = shared.first_op
    group.end_op = shared.end_op
    group.is_fresh = True
    return shared


@helper
def _change_weights(job: Job) -> None:
    if job.is_large:
        optimisers.plan_all(job)
        _share(job, _PACK, 2 * job.layer_count)
        pieces = 0
        for layer in range(job.layer_count):
            pieces += _pieces(job, layer)
        _share(job, _LEARN, pieces)
        optimisers.forget_uses(job)
    else:
        optimisers.learn_alone(job)


@helper
def _share(job: Job, phase: int, tasks: int) -> None:
    """The leader is thread 0. Its tasks are posted last, so that no assistant is tempted by them."""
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
            _do_task(job, phase, task)
            team.finish_task(board)


@helper
def _do_task(job: Job, phase: int, task: int) -> None:
    if phase == _PLAY:
        playing.play_together(job, _first_of_squad(job, task), _first_of_squad(job, task + 1))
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
        optimisers.learn_panels(job, layer, first, min(first + PANELS_AT_ONCE, layer_at(job.layers, layer).panels))


@helper
def _pieces(job: Job, layer: int) -> Any:
    """Into how many tasks a layer's update falls."""
    return (layer_at(job.layers, layer).panels - 1) // PANELS_AT_ONCE + 1


@helper
def _squads(job: Job) -> Any:
    """Into how many squads a batch's groups fall: the same number for each thread."""
    return job.threads * ((job.batch - 1) // (job.threads * _MOST_ITEMS_TOGETHER) + 1)


@helper
def _first_of_squad(job: Job, squad: int) -> Any:
    """A group's work goes with the size of its frames, so each squad gets an equal stretch of those."""
    last = group_at(job.groups, job.group_count - 1)
    border = job.frames + (last.start + last.rows * last.stride - job.frames) * squad // _squads(job)
    for number in range(job.group_count):
        group = group_at(job.groups, number)
        if group.start + group.rows * group.stride // 2 >= border:
            return number
    return job.group_count


@helper
def _evaluate(job: Job) -> None:
    """Play the items forward, each on its row of `given`, into its row of `results`."""
    group, given, results = group_at(job.groups, 0), floats(job.given), floats(job.results)
    first = 0
    while first < job.item_count:
        shared = _form_group(job, group, first, min(first + ITEMS_AT_ONCE, job.item_count), job.frames)
        for row in range(group.rows):
            frame = floats(group.start + row * group.stride)
            for j in range(job.given_width):
                frame[j] = given[(first + row) * job.given_width + j]
        playing.forward_alone(job, group)
        for row in range(group.rows):
            result = floats(group.start + row * group.stride + shared.result)
            for j in range(job.result_width):
                results[(first + row) * job.result_width + j] = result[j]
        first += group.rows
