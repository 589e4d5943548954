from types import SimpleNamespace

import pytest
from transformers import TrainerControl, TrainerState

from salt_transformer.training.loop import schedule as schedule_module
from salt_transformer.training.loop.schedule import Schedule
from salt_transformer.training.recipe import Recipe


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(schedule_module, "time", clock)
    return clock


def test_the_rate_warms_up_holds_and_decays():
    schedule = Schedule(Recipe(steps=100, warmup_steps=10, decay_share=0.5), started=0)
    rates = [schedule.rate(step) for step in (0, 4, 9, 50, 75, 100)]
    assert rates == pytest.approx([0.1, 0.5, 1, 1, 0.5, 0])


@pytest.mark.parametrize(("stages", "peaks"), [(2, [1, 0.6]), (4, [1, 0.6, 0.4, 0.2])])
def test_each_stage_starts_at_a_lower_rate_and_ends_near_zero(stages, peaks):
    schedule = Schedule(Recipe(steps=100 * stages, warmup_steps=10, decay_share=0.5), started=0)
    schedule.stages = stages
    state, rates = TrainerState(epoch=0.5), []
    while not schedule.ended:
        rates.append(schedule.rate(state.global_step))
        state.global_step += 1
        schedule.on_step_end(None, state, TrainerControl())
    by_stage = [rates[start : start + 100] for start in range(0, len(rates), 100)]
    assert [max(stage) for stage in by_stage] == pytest.approx(peaks)
    assert all(stage[-1] < 0.03 for stage in by_stage)


@pytest.mark.parametrize("step_seconds", [0.1, 2.0])
def test_a_run_fills_its_minutes_at_any_speed(clock, step_seconds):
    schedule = Schedule(Recipe(minutes=15), started=0)
    clock.now = 40  # loading the data counts
    state, saves = TrainerState(epoch=0.5), [clock.now]
    while not schedule.ended:
        last_rate = schedule.rate(state.global_step)
        clock.now += step_seconds
        state.global_step += 1
        schedule.on_step_end(None, state, control := TrainerControl())
        if control.should_evaluate:
            clock.now += 20
            schedule.on_evaluate(None, state, control, metrics={"eval_chrf": 1.0})
        if control.should_save:
            schedule.on_save(None, state, control)
            saves.append(clock.now)
    assert control.should_training_stop and control.should_evaluate
    assert 880 < clock.now < 900
    assert last_rate < 0.01
    assert max(b - a for a, b in zip(saves, saves[1:], strict=False)) <= 180 + 20 + step_seconds


def test_a_resumed_run_counts_the_time_already_spent(clock):
    first = Schedule(Recipe(minutes=10), started=0)
    clock.now = 200
    state = TrainerState()
    state.stateful_callbacks = {"Schedule": first.state()}
    clock.now = 9000
    second = Schedule(Recipe(minutes=10), started=8990)
    second.restore(state)
    assert second.seconds() == 210
