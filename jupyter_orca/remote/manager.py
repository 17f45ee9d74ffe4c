"""Both ends of SSH: the hosts that this engine uses, and what it does as another's host."""

from jupyter_orca.agents.manager import Agents
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.pacing.admission import Admission
from jupyter_orca.remote.hosts import Hosts
from jupyter_orca.remote.machines import Machines
from jupyter_orca.remote.outpost.consoles import Consoles
from jupyter_orca.remote.outpost.depot import Depot
from jupyter_orca.remote.outpost.examiner import Examiner
from jupyter_orca.remote.outpost.folders import Folders
from jupyter_orca.remote.outpost.login import Login
from jupyter_orca.remote.outpost.post import Post
from jupyter_orca.remote.outpost.service import Outpost
from jupyter_orca.remote.overflow import Overflow
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.provisioning import Provisioner


class Ssh:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        environments: Environments,
        provisioner: Provisioner,
        creator: Creator,
        trash: Trash,
        agents: Agents,
        checks: Checks,
        admission: Admission,
        editors: Editors,
    ) -> None:
        self.hosts = hosts = Hosts(store, worktrees, shells, environments, agents, editors)
        self.machines = machines = Machines(store, worktrees, shells, hosts)
        Overflow(store, worktrees, environments, provisioner, admission, hosts, machines)
        self.post, login = Post(), Login()
        self.outpost = Outpost(
            login,
            self.post,
            Depot(worktrees),
            Folders(store, worktrees, creator, trash, shells, environments),
            Consoles(store, shells, environments, login, self.post),
            Examiner(store, environments, checks, login),
        )

    def start(self) -> None:
        self.hosts.start()
        self.machines.start()

    def is_busy(self) -> bool:
        return self.machines.exist() or self.hosts.are_checking()

    def close(self) -> None:
        self.hosts.close()
