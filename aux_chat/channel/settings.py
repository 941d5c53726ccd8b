"""Makes the settings form from the plugins' config Structs, and applies a change to the row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import msgspec
from msgspec import NODEFAULT, Meta, inspect
from msgspec.structs import FieldInfo, fields

from aux_chat.channel import config
from aux_chat.channel.config import Keys, Section
from aux_chat.channel.labels import Choice
from aux_chat.channel.payloads import Payload, bad_payload
from aux_chat.host.records import Record

Translations = dict[str, str]
Kind = Literal["switch", "choice", "number", "text", "secret", "json"]

_KINDS: dict[type, Kind] = {
    inspect.BoolType: "switch",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "text",
}


class Field(Record):
    id: list[str]
    title: Translations
    hint: Translations
    advanced: bool
    kind: Kind
    value: bool | int | str
    """A switch's state, the index of a choice's option, or else what a text field shows."""
    is_set: bool
    options: list[Translations]


class Group(Record):
    title: Translations
    fields: list[Field]


class Unknown(Record):
    id: list[str]
    notice: str


class Form(Record):
    groups: list[Group]
    unknown: list[Unknown]


class Edit(Payload):
    id: tuple[str, ...]
    value: bool | int | str | None
    """As in the `Field`. None goes back to the default, or removes an unknown key."""


@dataclass(frozen=True)
class _Key:
    """A setting that is one key."""

    id: Keys
    info: FieldInfo
    given: Mapping[str, object]

    @property
    def default(self) -> object:
        factory, default = self.info.default_factory, self.info.default
        value = default if factory is NODEFAULT else factory()
        return None if value is NODEFAULT else msgspec.to_builtins(value, enc_hook=str)

    @property
    def current(self) -> Any:
        return self.given.get(self.id[-1], self.default)

    def field(self) -> Field:
        kind, options = self._kind()
        value = self.current
        if kind == "switch":
            value = value is True
        elif kind == "choice":
            value = options.index(value) if value in options else -1
        elif value is None or kind == "secret":
            value = ""
        elif kind == "json" or not isinstance(value, str):
            value = msgspec.json.encode(value).decode()
        labels = [each for each in get_args(self.info.type) if isinstance(each, Meta)]
        unlabelled = Meta(title=self.info.name.replace("_", " ").capitalize())
        label = next((each for each in labels if each.title), unlabelled)
        titles = [{"en": str(each)} for each in options]
        return _field(self.id, label, kind, value, self.id[-1] in self.given, titles)

    def values(self, entered: object) -> dict[Keys, object]:
        """Returns what to store for the entered value, in which None removes a key."""
        kind, options = self._kind()
        is_blank = isinstance(entered, str) and not entered.strip()
        if entered is None or (is_blank and kind != "text"):
            return {self.id: None}
        if kind == "choice":
            entered = _option(options, entered)
        try:
            if kind == "json":
                value = msgspec.json.decode(str(entered), type=self.info.type)
            else:
                entered = str(entered).strip() if kind == "number" else entered
                value = msgspec.convert(entered, self.info.type, strict=False)
        except msgspec.DecodeError as error:
            raise bad_payload(f"that value cannot be used: {error}") from None
        value = msgspec.to_builtins(value, enc_hook=str)
        return {self.id: None if value == self.default else value}

    def _kind(self) -> tuple[Kind, list[object]]:
        match _bare(inspect.type_info(self.info.type)):
            case inspect.LiteralType(values=values):
                return "choice", list(values)
            case inspect.EnumType(cls=members):
                return "choice", [each.value for each in members]
            case inspect.StrType() if config.is_secret(self.id[-1]):
                return "secret", []
            case other:
                return _KINDS.get(type(other), "json"), []


@dataclass(frozen=True)
class _Combined:
    """A setting that stands for several keys."""

    id: Keys
    choice: Choice
    keys: Mapping[str, _Key]

    def field(self) -> Field:
        holds = [
            all(self.keys[name].current == value for name, value in values.items())
            for _, values in self.choice.options
        ]
        selected = holds.index(True) if True in holds else -1
        is_set = any(name in key.given for name, key in self.keys.items())
        titles = [_title(label) for label, _ in self.choice.options]
        return _field(self.id, self.choice.label, "choice", selected, is_set, titles)

    def values(self, entered: object) -> dict[Keys, object]:
        chosen = {} if entered is None else _option(self.choice.options, entered)[1]
        return {
            key.id: None if chosen.get(name) == key.default else chosen.get(name)
            for name, key in self.keys.items()
        }


def form(sections: Mapping[str, Section]) -> Form:
    groups = [
        Group(_title(getattr(section.struct, "LABEL", Meta(title=plugin))), shown)
        for plugin, section in sections.items()
        if (shown := [each.field() for each in _settings_of(section)])
    ]
    unknown = [
        Unknown(list(keys), config.describe_unknown(keys, nearest))
        for _, keys, nearest in config.unknown_keys(sections)
    ]
    return Form(groups, unknown)


def edited(sections: Mapping[str, Section], row: object, edit: Edit) -> dict[str, object]:
    """Returns the row with that one change. `row` is as it is stored, with its expressions."""
    settings = {each.id: each for section in sections.values() for each in _settings_of(section)}
    if edit.id in settings:
        values = settings[edit.id].values(edit.value)
    elif edit.value is None and any(edit.id in each.unknown for each in sections.values()):
        values = {edit.id: None}
    else:
        raise bad_payload(f"there is no setting {'.'.join(edit.id)}")
    for keys, value in values.items():
        row = _with(row, keys, value)
    assert isinstance(row, dict)
    return row


def _settings_of(section: Section) -> list[_Key | _Combined]:
    return list(_settings(section.struct, section.keys, section.given)) if section.struct else []


def _settings(struct: type[msgspec.Struct], at: Keys, given: object) -> Iterator[_Key | _Combined]:
    values = given if isinstance(given, Mapping) else {}
    keys = {e.encode_name: _Key((*at, e.encode_name), e, values) for e in fields(struct)}
    for choice in getattr(struct, "CHOICES", ()):
        names = dict.fromkeys(name for _, option in choice.options for name in option)
        yield _Combined((*at, "+".join(names)), choice, {name: keys.pop(name) for name in names})
    for name, key in keys.items():
        if config.is_struct(key.info.type):
            yield from _settings(key.info.type, key.id, values.get(name))
        else:
            yield key


def _bare(info: inspect.Type) -> inspect.Type:
    """Returns the type without its metadata, and without the None that makes it optional."""
    match info:
        case inspect.Metadata(type=inner):
            return _bare(inner)
        case inspect.UnionType(types=(inner, inspect.NoneType()) | (inspect.NoneType(), inner)):
            return _bare(inner)
    return info


def _option(options: Any, index: object) -> Any:
    if index not in range(len(options)):
        raise bad_payload("there is no such option")
    return options[index]


def _with(holder: object, keys: Keys, value: object) -> dict[str, object]:
    if isinstance(holder, Mapping) and "__jsExpr" in holder:
        raise bad_payload("this part of the config is computed by a `!!js` expression")
    copy = dict(holder) if isinstance(holder, Mapping) else {}
    if keys[1:]:
        value = _with(copy.get(keys[0]), keys[1:], value) or None
    if value is None:
        copy.pop(keys[0], None)
    else:
        copy[keys[0]] = value
    return copy


def _title(label: Meta) -> Translations:
    return {"en": label.title or "", "zh": (label.extra or {}).get("zh", "")}


def _field(
    keys: Keys, label: Meta, kind: Kind, value: Any, is_set: bool, options: list[Translations]
) -> Field:
    extra = label.extra or {}
    hint = {"en": label.description or "", "zh": extra.get("zh_hint", "")}
    advanced = extra.get("advanced", False)
    return Field(list(keys), _title(label), hint, advanced, kind, value, is_set, options)
