"""`netcordon serve`: run the controller."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcordon.cli.console import note, working
from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.cli.options import Colocate, Effort, Seed, SegmentSolver
from netcordon.cli.trust import HalfLife, TrustScheme, chosen_scheme


@with_network
def serve(
    network: NetworkSource,
    state: Annotated[
        Path, Option(metavar="FILE", help="The SQLite file. The admin token goes in FILE.token.")
    ],
    services: Annotated[
        Path | None, Argument(metavar="[SERVICES]", help="Services, as JSON or YAML.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8400,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Beyond loopback, it needs TLS.")
    ] = "127.0.0.1",
    tls_cert: Annotated[Path | None, Option(metavar="PEM", help="The certificate chain.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="PEM", help="Its private key.")] = None,
    update: Annotated[
        bool, Option("--update", help="Take up what has changed in the files since last read.")
    ] = False,
    plan: Annotated[
        Path | None, Option(metavar="OLD", help="At the first start, keep to this plan in force.")
    ] = None,
    new_admin_token: Annotated[
        bool, Option("--new-admin-token", help="Revoke every admin token, and write a new one.")
    ] = False,
    no_tokens: Annotated[
        bool, Option("--no-tokens", help="Take any local caller without a token for an admin.")
    ] = False,
    trust_scheme: TrustScheme = "reputation",
    half_life: HalfLife = None,
    solver: SegmentSolver = "search",
    slice_solver: Annotated[str, Option(help="Any solver of `netcordon place`.")] = "search",
    colocate: Colocate = False,
    seed: Seed = 0,
    effort: Effort = 1.0,
    change_cost: Annotated[float, Option(help="The utility that each edit must gain.")] = 2.0,
) -> None:
    """Run the controller: it tracks trust, decides access, and repairs segments and slices.

    The files give the first state. Later starts resume from the state file.
    """
    import logging

    import netcordon
    from netcordon.controller.core import Controller, Settings
    from netcordon.controller.hosts import rule_warnings
    from netcordon.controller.server import Listener, Server, favour_decisions
    from netcordon.formats.destinations import require_file
    from netcordon.segments.options import Options as SegmentOptions
    from netcordon.slices.options import Options as SliceOptions

    require_file(state, network.source, *filter(None, (services, plan, tls_cert, tls_key)))
    settings = Settings(
        solver=solver,
        segments=SegmentOptions(seed, effort, change_cost),
        slice_solver=slice_solver,
        slices=SliceOptions(seed=seed, colocate=colocate, effort=effort, reserve=False),
        trust_scheme=chosen_scheme(trust_scheme, half_life),
        first_plan=netcordon.read_plan(plan) if plan else None,
        update=update,
        new_admin_token=new_admin_token,
    )
    catalog = netcordon.read_services(services) if services else None
    listener = Listener(host, port, tls_cert, tls_key, needs_tokens=not no_tokens)
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.getLogger("netcordon").setLevel(logging.INFO)
    with listener.bind() as bound:
        with working("Starting"):
            controller = Controller(state, network.load(), catalog, settings)
        for segment in controller.snapshot.plan.unserved:
            note(f"service {segment.service!r} is not served: {segment.reason}")
        for warning in rule_warnings(controller.snapshot):
            note(warning)
        server = Server(controller, listener, bound)
        favour_decisions()
        print(
            f"Listening on {listener.url(bound)}, at revision {controller.snapshot.revision}",
            flush=True,
        )
        server.run([bound])
