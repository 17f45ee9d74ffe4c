"""A recipe's commands: what they are given, and what `create` has to print."""

import json
from collections.abc import Container
from pathlib import Path

import msgspec

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.approval import require
from jupyter_orca.config.machines import MachineRecipe, recipe_subject
from jupyter_orca.config.scripts import script_approval
from jupyter_orca.config.settings import Settings
from jupyter_orca.remote.ssh.command import checked_destination
from jupyter_orca.store.hosts import HostRecord, Machine, Target


class _Address(msgspec.Struct, rename="camel"):
    host: str
    port: int | None = None
    username: str | None = None
    identity_file: str | None = None
    identities_only: bool = False
    jump_host: str | None = None
    proxy_command: str | None = None
    # Beyond upstream's: its public key, as in known_hosts, a file for `ssh -F`, and its Python.
    host_key: str | None = None
    config_file: str | None = None
    python: str | None = None


class _Connection(msgspec.Struct):
    target: _Address


class _Result(msgspec.Struct):
    connection: _Connection


def recipes(settings: Settings) -> list[MachineRecipe]:
    """The user's come first, and hide the repository's of the same id."""
    found = {one.id: one for one in settings.user.environment_recipes}
    others = [one for one in settings.repository.environment_recipes if one.id not in found]
    return [*found.values(), *others]


def planned(
    recipe: MachineRecipe, settings: Settings, repo: Path, approved: Container[str]
) -> Machine:
    if not (recipe.is_usable and recipe.destroy):
        raise OrcaError(
            "invalid_config",
            f"The recipe {recipe.id} has no `destroy` command, so its machines would never end.",
        )
    machine = Machine(
        recipe=recipe.id,
        repo=str(repo),
        create=recipe.create,
        destroy=recipe.destroy,
        from_repository=recipe not in settings.user.environment_recipes,
        idle_seconds=recipe.idle_seconds,
    )
    if machine.from_repository:
        subject = recipe_subject(recipe.id, recipe.most)
        require(script_approval(subject, recipe.create, repo, approved))
    require_destroy(machine, approved)
    return machine


def require_destroy(machine: Machine, approved: Container[str]) -> None:
    if machine.from_repository:
        subject = recipe_subject(machine.recipe, None)
        require(script_approval(subject, machine.destroy, Path(machine.repo), approved))


def instance_id(host: HostRecord) -> str:
    return host.id.replace("host_", "orca-")


def variables(host: HostRecord, mode: str) -> dict[str, str]:
    assert host.machine
    return {
        "ORCA_VM_MODE": mode,
        "ORCA_VM_INSTANCE_ID": instance_id(host),
        "ORCA_RECIPE_ID": host.machine.recipe,
        "ORCA_REPO_PATH": host.machine.repo,
    }


def payload(host: HostRecord) -> str:
    """For `destroy`. Its `recipeResult` is null if `create` printed none."""
    assert host.machine
    known = {"schemaVersion": 1, "mode": "destroy", "recipeId": host.machine.recipe}
    result = json.loads(host.machine.result or "null")
    return json.dumps(known | {"instanceId": instance_id(host), "recipeResult": result})


def read_result(printed: str, known_hosts: Path, repo: str) -> tuple[Target, str | None]:
    """How to reach the machine, and its Python."""
    try:
        address = msgspec.json.decode(printed, type=_Result).connection.target
    except msgspec.DecodeError as error:
        raise OrcaError(
            "invalid_config",
            f'It has to print {{"connection": {{"target": {{"host": …}}}}}} and no more: {error}.',
        ) from error
    options = {
        "Port": address.port,
        "User": address.username and json.dumps(address.username),
        "IdentityFile": address.identity_file
        and f'"{Path(repo, Path(address.identity_file).expanduser())}"',
        "IdentitiesOnly": address.identities_only and "yes",
        "ProxyJump": address.jump_host and checked_destination(address.jump_host),
        "ProxyCommand": address.proxy_command,
    }
    if address.host_key:
        known_hosts.write_text(f"* {' '.join(address.host_key.split()[:2])}\n")
        options |= {"UserKnownHostsFile": f'"{known_hosts}"', "StrictHostKeyChecking": "yes"}
    target = Target(
        destination=checked_destination(address.host),
        config=address.config_file and str(Path(repo, Path(address.config_file).expanduser())),
        options=[f"{key}={value}" for key, value in options.items() if value],
    )
    return target, address.python
