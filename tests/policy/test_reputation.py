from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcordon import InputError
from netcordon.policy.reputation import DAY, Opinion, Report, Reputation, find_scheme

YEAR, SCHEME = 365 * DAY, Reputation()
times = st.floats(-100 * YEAR, 100 * YEAR)
weights = st.floats(1e-9, 100)
histories = st.lists(st.builds(Report, st.booleans(), weights, times), max_size=12)


def good(time=0, weight=1):
    return Report(True, weight, time)


def bad(time=0, weight=1):
    return Report(False, weight, time)


def after(*reports, prior=0.9):
    opinion = Opinion(prior, prior, {})
    for report in reports:
        opinion = SCHEME(opinion, report)
    return opinion.trust


def test_a_bad_report_weighs_more_than_a_good_one():
    assert after(good(), prior=0.5) == pytest.approx(3.5 / 6)
    assert after(bad(), prior=0.5) == pytest.approx(2.5 / 8)


def test_old_praise_does_not_excuse_a_new_fault():
    praise = [good()] * 10
    assert after(*praise, bad(YEAR)) == after(bad()) < after(*praise, bad(7 * DAY))
    assert after(*praise, bad(7 * DAY)) == pytest.approx(9.5 / 13)


def test_old_faults_fade_under_steady_good_reports():
    faults = [bad()] * 10
    assert after(*faults, *[good()] * 15) < 0.4
    assert after(*faults, *[good(YEAR)] * 15) > 0.85


def test_a_long_good_record_does_not_hide_an_attack():
    assert after(*[good()] * 10_000, *[bad()] * 9) < 0.5


@given(histories, times, times, weights)
def test_neither_time_nor_one_report_raises_trust_after_a_fault(history, then, now, weight):
    assert after(*history, bad(then), good(now, weight)) == after(*history, bad(then))


def test_trivial_reports_do_not_cash_in_a_long_silence():
    assert after(bad(), bad(), *[good(YEAR, 1e-6)] * 1000) == after(bad(), bad())


@given(histories, times, weights, st.floats(0, 1))
def test_a_report_never_moves_trust_the_wrong_way(history, now, weight, prior):
    before = after(*history, prior=prior)
    assert 0 <= after(*history, bad(now, weight), prior=prior) <= before
    assert 1 >= after(*history, good(now, weight), prior=prior) >= before


def test_a_scheme_of_ones_own_has_its_answers_checked():
    _, halving = find_scheme(lambda opinion, report: replace(opinion, trust=opinion.trust / 2))
    assert halving(Opinion(0.8, 0.8, {}), bad()).trust == 0.4
    _, broken = find_scheme(lambda opinion, report: replace(opinion, trust=float("nan")))
    with pytest.raises(InputError, match="trust must be a finite number"):
        broken(Opinion(0.8, 0.8, {}), bad())
    with pytest.raises(InputError, match="unknown trust scheme 'reputaton'; did you mean"):
        find_scheme("reputaton")
