"""`netcordon export`: turn a plan into rules that enforce it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcordon.cli.console import note
from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.cli.options import ServicesArgument
from netcordon.cli.plan_summary import safe_lines


@with_network
def export(
    network: NetworkSource,
    services: ServicesArgument,
    plan: Annotated[Path, Argument(metavar="PLAN", help="The plan to enforce.")],
    format: Annotated[str, Option("--format", metavar="FORMAT", help="nftables or kubernetes.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder; its last export is replaced.")],
    observe: Annotated[
        bool, Option("--observe", help="nftables: count and log, and drop nothing.")
    ] = False,
    namespace: Annotated[
        str | None, Option(metavar="NAME", help="Kubernetes: where the providers' pods run.")
    ] = None,
    dns_pods: Annotated[
        str | None,
        Option(
            metavar="NAMESPACE/KEY=VALUE",
            help="Kubernetes: the DNS pods, if not kube-system/k8s-app=kube-dns.",
        ),
    ] = None,
    forget: Annotated[
        bool, Option("--forget", help="Stop denying what only the folder's last export knows of.")
    ] = False,
) -> None:
    """Verify a plan, and write firewall rules that enforce it, with each host's next hops."""
    import netcordon
    from netcordon.cli.export_summary import describe_export

    catalog, in_force = netcordon.read_services(services), netcordon.read_plan(plan)
    result = netcordon.export(
        network.load(),
        catalog,
        in_force,
        out,
        format=format,
        observe=observe,
        namespace=namespace,
        dns_pods=dns_pods,
        forget=forget,
    )
    print(describe_export(result, observe, namespace))
    for warning in result.warnings:
        note(safe_lines([f"warning: {warning}"]))
