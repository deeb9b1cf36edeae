"""The look-ups and tools that there are: the built-in ones, and those that a schema declares."""

from pipeline.enrich import currency, weather
from pipeline.enrich.lookup import Lookup
from pipeline.enrich.tools import Cache, MemoryCache, Tool
from pipeline.errors import SchemaError, UsageError
from pipeline.schema import Schema, load_schema
from pipeline.settings import Settings

BUILT_IN = {"currency": currency, "weather": weather}
"""Each module has ROLES, SENDS, `make_tool(settings, cache)` and `make_lookup(schema, tool, bind)`."""


def catalog(settings: Settings) -> dict[Tool, list[str]]:
    """Every tool, with what a user should know of it."""
    tools = {
        m.make_tool(settings, MemoryCache()): [f"Used by --enrich {name}.", m.SENDS] for name, m in BUILT_IN.items()
    }
    for schema in map(load_schema, settings.schemas):
        for lookup in schema.declared(Lookup):
            for tool in lookup.tools:
                consent = [f"Has side effects: needs confirming, or --allow {tool.name}."] * tool.side_effects
                tools.setdefault(tool, consent).append(f"Used by --enrich {lookup.name}, in {schema.name}.")
    return tools


def enrichment_names(schema: Schema) -> list[str]:
    """What `--enrich` may name for this schema."""
    return list(dict.fromkeys([*BUILT_IN, *(lookup.name for lookup in schema.declared(Lookup))]))


def find_lookup(name: str, schema: Schema, settings: Settings, cache: Cache) -> Lookup:
    declared = [lookup for lookup in schema.declared(Lookup) if lookup.name == name]
    if len(declared) > 1:
        raise SchemaError(f"{schema.name} has two look-ups named {name}. Rename one.")
    if declared:
        declared[0].check(schema)
        return declared[0]
    if name not in BUILT_IN:
        raise UsageError(f"{schema.name} has no look-up {name}. Give --enrich {' or '.join(enrichment_names(schema))}.")
    module, bind = BUILT_IN[name], {}
    for argument, role in module.ROLES.items():
        if (found := schema.role(role)) is None:
            raise UsageError(
                f"--enrich {name} needs to know which field of {schema.name} is the {role}. "
                f'Mark it in the schema: Annotated[..., Role("{role}")].'
            )
        bind[argument] = found.path
    lookup: Lookup = module.make_lookup(schema, module.make_tool(settings, cache), bind)
    return lookup
