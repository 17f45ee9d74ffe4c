"""How an operation is declared. REST, CLI, Python API, TypeScript and docs all read this."""

from types import NoneType, UnionType
from typing import (
    Any,
    ClassVar,
    Generic,
    Literal,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
)

from jupyter_orca.api.errors import OrcaError

Result = TypeVar("Result")
# What an operation needs: `execute` starts programs or types into them, with the caller's
# environment. The words are those of Jupyter's authorizer.
Access = Literal["read", "write", "execute"]
REQUIRED: Any = object()


def command_name(operation: str) -> str:
    return operation.replace(".", " ").replace("_", "-")


class Flag:
    """In an argument's annotation: its CLI spelling, or None if the CLI doesn't offer it."""

    def __init__(self, name: str | None) -> None:
        self.name = name


class Argument:
    """One field of an operation, declared as `Annotated[type, help, optional Flag]`."""

    def __init__(self, name: str, annotation: Any, default: Any) -> None:
        self.name = name
        self.type, self.help, *flags = get_args(annotation)
        self.flag: str | None = flags[0].name if flags else name.replace("_", "-")
        self.default = default

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    @property
    def value_type(self) -> Any:
        """The type of a given value: the first member of a union."""
        if get_origin(self.type) in (Union, UnionType):
            return next(member for member in get_args(self.type) if member is not NoneType)
        return self.type


@dataclass_transform()
class Operation(Generic[Result]):
    """A subclass declares an operation: its docstring, its arguments and its result.

    An instance is one call. Calls that only `read` may be repeated when a connection breaks.
    """

    operation: ClassVar[str]
    access: ClassVar[Access]
    # For our own front ends: not a CLI command, and not in the reference.
    internal: ClassVar[bool]
    # Whether a sandboxed agent may ask for it. Its handler then limits what the agent reaches.
    sandbox: ClassVar[bool]
    registry: ClassVar[dict[str, type["Operation[Any]"]]] = {}

    def __init_subclass__(
        cls, operation: str, access: Access, internal: bool = False, sandbox: bool = False
    ) -> None:
        cls.operation, cls.access, cls.internal, cls.sandbox = operation, access, internal, sandbox
        Operation.registry[operation] = cls

    def __init__(self, *values: Any, **named: Any) -> None:
        arguments = self.arguments()
        names = [argument.name for argument in arguments]
        unexpected = [
            *map(repr, values[len(names) :]),
            *(name for name in named if name not in names[len(values) :]),
        ]
        if unexpected:
            raise OrcaError(
                "invalid_argument",
                f"{self.operation} got the unexpected argument {unexpected[0]}. "
                f"It takes: {', '.join(names) or 'no arguments'}.",
            )
        given = dict(zip(names, values, strict=False)) | named
        for argument in arguments:
            value = given.get(argument.name, argument.default)
            if value is REQUIRED:
                raise OrcaError("invalid_argument", f"{self.operation} needs `{argument.name}`.")
            setattr(self, argument.name, value.copy() if isinstance(value, list | dict) else value)

    @classmethod
    def arguments(cls) -> list[Argument]:
        """The required ones first. Operations share arguments through a plain base class."""
        arguments = [
            Argument(name, annotation, vars(owner).get(name, REQUIRED))
            for owner in (*cls.__bases__, cls)
            if owner is not Operation
            for name, annotation in owner.__annotations__.items()
        ]
        return sorted(arguments, key=lambda argument: not argument.required)

    @classmethod
    def result_type(cls) -> Any:
        return get_args(vars(cls)["__orig_bases__"][0])[0]
