"""Trust from what nodes say of each other."""

from netcordon.formats.files import PathLike
from netcordon.formats.ratings import read_ratings
from netcordon.policy.reputation import SchemeLike, find_scheme
from netcordon.policy.reputation_log import TrustTable, replay
from netcordon.validation import Share, check_option


def trust_from_ratings(
    ratings: PathLike,
    *,
    scale: tuple[float, float] | None = None,
    prior: float = 0.5,
    one_way: bool = False,
    scheme: SchemeLike = "reputation",
) -> TrustTable:
    """Return mutual trust from a CSV log of ratings, by the scheme that the controller uses.

    `scale` is the worst and the best rating; signed ratings need none. Each direction starts at
    `prior`. A pair that one side praised and the other never rated is kept only with `one_way`.
    """
    prior = check_option("prior", prior, Share)
    _, update = find_scheme(scheme)
    return replay(read_ratings(ratings, scale), update, prior, one_way)
