"""Turning a plan into rules that enforce it."""

from pathlib import Path

from pydantic import StrictBool, StrictStr

from netcordon.errors import InputError, Violation
from netcordon.formats.files import PathLike
from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.plans import PlanLike, read_plan
from netcordon.formats.services import ServicesLike, read_services
from netcordon.policy.exports import Export, write_export
from netcordon.policy.folder import Format
from netcordon.policy.kubernetes import DNS_PODS, Cluster
from netcordon.validation import check_option
from netcordon.verify.segments import verify_segments


def export(
    network: NetworkLike,
    services: ServicesLike,
    plan: PlanLike,
    out: PathLike,
    *,
    format: str = "nftables",
    observe: bool = False,
    namespace: str | None = None,
    dns_pods: str | None = None,
    forget: bool = False,
) -> Export:
    """Verify a plan, and write its rules for `nftables` or `kubernetes` to the folder `out`.

    An invalid plan raises a Violation, and a missing address or port an InputError; the folder is
    then as it was. Otherwise its last export is replaced, and what that denied stays denied unless
    the plan has cleared it, or with `forget`. Rules that `observe` drop nothing. `namespace` holds
    the providers' pods, and `dns_pods` picks the cluster's DNS as `NAMESPACE/KEY=VALUE`.
    """
    observe = check_option("observe", observe, StrictBool)
    forget = check_option("forget", forget, StrictBool)
    cluster = _cluster(check_option("format", format, Format), observe, namespace, dns_pods)
    network, catalog, plan = read_network(network), read_services(services), read_plan(plan)
    try:
        verify_segments(network, catalog, plan)
    except Violation as fault:
        raise Violation(f"{fault}\nNothing was exported; maintain updates a plan.") from None
    return write_export(network, catalog, plan, Path(out), cluster, observe, forget)


def _cluster(
    format: Format, observe: bool, namespace: str | None, dns_pods: str | None
) -> Cluster | None:
    if format == "nftables":
        if (namespace, dns_pods) != (None, None):
            raise InputError("bad option: a namespace and DNS pods are only for kubernetes")
        return None
    if observe:
        raise InputError("bad option: only nftables can observe; a NetworkPolicy always drops")
    return Cluster(
        check_option("namespace", namespace, StrictStr | None),
        check_option("dns_pods", DNS_PODS if dns_pods is None else dns_pods, StrictStr),
    )
