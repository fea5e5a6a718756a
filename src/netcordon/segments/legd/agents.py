"""The agents that choose filters (Eq. 26), and what they are told."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from netcordon.segments.legd.options import AgentOptions, Filters
from netcordon.segments.problem import Problem
from netcordon.segments.providers import Providers

Summary = dict[str, Any]

USER, RULES = "user", "rule-based agent"
_SUMMARISED = 64
_TRUST_STEP = 0.1
_PROGRESS = 0.02


class Trial(NamedTuple):
    """Filters, and the mean reward of the stretch of training that ran under them."""

    filters: Filters
    reward: float


class Choice(NamedTuple):
    filters: Filters
    chosen_by: str
    notes: tuple[str, ...] = ()

    def noting(self, dropped: Sequence[Sequence[str]]) -> "Choice":
        """Add a note on each filter that was dropped, given their names for each scenario."""
        notes = [*self.notes]
        for name, count in Counter(name for names in dropped for name in names).items():
            where = f" in {count} of {len(dropped)} scenarios" if len(dropped) > 1 else ""
            notes.append(f"the {name} filter was dropped{where}, since it would leave no chain")
        return self._replace(notes=tuple(notes))

    def to_document(self) -> dict[str, Any]:
        return {
            "chosen_by": self.chosen_by,
            "filters": asdict(self.filters),
            "notes": [*self.notes],
        }


def choose_filters(
    options: AgentOptions, problems: Sequence[Problem], trials: Sequence[Trial] = ()
) -> Choice:
    """Return the filters to use next. If an LLM fails, the rules decide, and a note says so."""
    if options.filters:
        return Choice(options.filters, USER)
    notes: tuple[str, ...] = ()
    problems = problems[:_SUMMARISED]
    if options.llm_url:
        from netcordon.segments.legd.llm import NoAnswer, ask  # The client is slow to import.

        try:
            return Choice(ask(options, summarise(problems, trials)), f"LLM {options.llm_model}")
        except NoAnswer as why:
            notes = (f"the LLM {why}, so the {RULES} chose",)
    return Choice(by_rules(problems, trials), RULES, notes)


def by_rules(problems: Sequence[Problem], trials: Sequence[Trial]) -> Filters:
    """Remove what cannot help. When learning stalls, ask for more trust, until that does harm."""
    demands = [
        step.threshold for each in problems for service in each.services for step in service.steps
    ]
    if not trials:
        # Below this, over 97% of requests would fail on the link.
        hopeless = min(each.mean - 2 * each.sd for each in demands)
        return Filters(functional=True, chain=True, trust=round(max(hopeless, 0), 3))
    last, best = trials[-1], max(trials, key=lambda trial: trial.reward)
    if last.filters != best.filters:
        return best.filters
    has_stalled = len(trials) > 1 and last.reward - trials[-2].reward < _PROGRESS * abs(last.reward)
    stricter = replace(last.filters, trust=round(last.filters.trust + _TRUST_STEP, 3))
    is_new = stricter not in (trial.filters for trial in trials)
    is_modest = stricter.trust <= min(each.mean for each in demands)
    return stricter if has_stalled and is_new and is_modest else last.filters


def summarise(problems: Sequence[Problem], trials: Sequence[Trial]) -> Summary:
    """Return statistics alone: no id, name, type, address or position."""
    providers = [Providers(problem.network) for problem in problems]
    services = [service for problem in problems for service in problem.services]
    steps = [step for service in services for step in service.steps]
    counts, needed = Counter[str](), []
    for problem, each in zip(problems, providers, strict=True):
        kinds = {str(step.type) for service in problem.services for step in service.steps}
        needed += (sizes := [len(each.by_type.get(kind, ())) for kind in sorted(kinds)])
        counts["nodes"] += len(problem.network.ids)
        counts["nodes_of_unneeded_types"] += len(problem.network.ids) - sum(sizes)
        counts["trust_pairs"] += len(problem.network.trust)
        counts["links_that_could_serve"] += len(problem.senders)
        counts["services"] += len(problem.services)
    spreads: dict[str, ArrayLike] = {
        "providers_of_a_needed_type": needed,
        "trust": np.concatenate([problem.network.trust for problem in problems]),
        "cpu_gflops": np.concatenate([problem.network.cpu for problem in problems]),
        "power_watts": np.concatenate([each.power for each in providers]),
        "steps_of_a_service": [len(service.steps) for service in services],
        "trust_demanded": [step.threshold.mean for step in steps],
        "work_gflop": np.array([step.work for step in steps], float),
        "payload_mbit": np.array([step.payload for step in steps], float),
        "max_latency_ms": np.array([service.max_latency for service in services], float),
    }
    return {
        **{name: round(count / len(problems), 1) for name, count in counts.items()},
        "quartiles": {name: _quartiles(values) for name, values in spreads.items()},
        "tried": [asdict(each.filters) | {"reward": round(each.reward, 3)} for each in trials[-8:]],
    }


def _quartiles(values: ArrayLike) -> list[float] | None:
    known = np.asarray(values, float)[~np.isnan(values)]
    return np.quantile(known, [0.25, 0.5, 0.75]).round(2).tolist() if len(known) else None
