"""What functions do to their arguments, where sqlglot's classes do not say."""

import re

from sqlglot import exp

from lineal.sql.flow import AGGREGATED, COLLECTED, COMPUTED, COUNTED, HASHED, RESHAPED, SAME
from lineal.sql.word_sets import word_set

_AGGREGATES = word_set(
    "jsonb_agg json_agg xmlagg every bit_xor range_agg range_intersect_agg collect wm_concat "
    "checksum_agg total json_group_array json_group_object string_agg listagg list histogram "
    "product map_agg multimap_agg geometric_mean approx_set stdevp varp mad entropy percentile "
    "percentile_approx st_union_agg st_extent bool_xor fsum kahan_sum arbitrary var some try_sum "
    "try_avg json_arrayagg stats_mode numeric_histogram approx_most_frequent set_agg set_union"
)
_COUNTS = word_set(
    "count count_big count_if countif countdistinct countdistinctif countstate countmerge "
    "approx_count_distinct approximate_count_distinct approx_distinct ndv count_distinct"
) | {
    f"uniq{kind}{combinator}"
    for kind in ("", "exact", "combined", "combined64", "hll12", "theta")
    for combinator in ("", "if", "merge", "array")
}
# What a count of distinct values is later read from holds only their hashes.
_SKETCHES = word_set("hll_accumulate hll_add_agg hll_sketch_agg approx_set uniqstate checksum_agg")
_OF_GROUPS = _AGGREGATES | _COUNTS | _SKETCHES
_HASHES = word_set(
    "hash hashbytes checksum binary_checksum crc32 digest hmac ora_hash xxhash64 xxhash32 "
    "siphash64 siphash128 murmur3 fnv_hash func_sha1 sha224 sha256 sha384 sha512 hashtext "
    "crypt password mask hashrow hashtextextended uuid_generate_v3 uuid_generate_v5 halfmd5 "
    "farm_fingerprint keccak256 blake3 ripemd160 sm3"
)
_HASH_FAMILIES = re.compile(
    r"(?:hash_|hmac_)?(?:md5|sha\d*)(?:_hex|_binary|_number\w*|_\d+)?"
    r"|murmur(?:hash)?\d\w*|hll_hash_\w+|spooky_hash_\w+"
    r"|(?:city|farm|metro|sip|xx|wy|int|java|hive)hash\d*(?:keyed)?"
)
# Besides sqlglot's own classes for them, these return several rows from a select list.
SET_RETURNING = word_set(
    "json_each json_each_text jsonb_each jsonb_each_text json_array_elements jsonb_array_elements "
    "json_array_elements_text jsonb_array_elements_text json_object_keys jsonb_object_keys "
    "regexp_matches regexp_split_to_table string_to_table generate_subscripts jsonb_path_query"
)
OBJECT_BUILDERS = word_set("json_build_object jsonb_build_object object_construct_keep_null")

# The columns of table functions, unless a dialect's rules say otherwise.
OUTPUTS = {
    "split_to_table": "seq index value",
    "strtok_split_to_table": "seq index value",
    "string_split": "value ordinal",
    "openjson": "key value type",
    "numbers": "number",
    "containstable": "key rank",
    "freetexttable": "key rank",
    "generator": "",
    "json_tree": "key value type atom id parent fullkey path",
    "variant_explode": "pos key value",
    "aclexplode": "grantor grantee privilege_type is_grantable",
    "pg_options_to_table": "option_name option_value",
    **dict.fromkeys(
        word_set("json_each json_each_text jsonb_each jsonb_each_text each"), "key value"
    ),
    **dict.fromkeys(word_set("json_array_elements json_array_elements_text"), "value"),
    **dict.fromkeys(word_set("jsonb_array_elements jsonb_array_elements_text"), "value"),
}

_CLASS_ROLES: tuple[tuple[tuple[type[exp.Expr], ...], int], ...] = (
    ((exp.Count, exp.CountIf, exp.ApproxDistinct, exp.RegrCount, exp.Grouping), COUNTED),
    ((exp.Hll,), COUNTED),
    ((exp.HashAgg, exp.Minhash), AGGREGATED | HASHED),
    ((exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue), RESHAPED),
    ((exp.ArrayAgg, exp.AnyValue, exp.ArrayConcatAgg, exp.First, exp.Last), COLLECTED),
    ((exp.ArgMax, exp.ArgMin, exp.ArrayUniqueAgg), COLLECTED),
    ((exp.AggFunc,), AGGREGATED),
    ((exp.MD5, exp.MD5Digest, exp.MD5NumberLower64, exp.MD5NumberUpper64), COMPUTED | HASHED),
    ((exp.SHA, exp.SHA1Digest, exp.SHA2, exp.SHA2Digest, exp.StandardHash), COMPUTED | HASHED),
    ((exp.CityHash64, exp.FarmFingerprint), COMPUTED | HASHED),
    ((exp.Coalesce, exp.Array, exp.ParseJSON), RESHAPED),
    ((exp.ArrayConcat, exp.ArrayReverse, exp.ArrayDistinct, exp.ArrayCompact), RESHAPED),
    ((exp.Paren, exp.IgnoreNulls, exp.RespectNulls, exp.Distinct, exp.Ordered, exp.Where), SAME),
)
_roles: dict[type[exp.Expr], int] = {}


def node_role(node: exp.Expr) -> int:
    kind = type(node)
    if kind not in _roles:
        found = (role for kinds, role in _CLASS_ROLES if issubclass(kind, kinds))
        _roles[kind] = next(found, COMPUTED)
    return _roles[kind]


def name_role(name: str) -> int | None:
    if name in _COUNTS:
        return COUNTED
    if name in _SKETCHES:
        return AGGREGATED | HASHED
    if name in _HASHES or _HASH_FAMILIES.fullmatch(name):
        return COMPUTED | HASHED
    return AGGREGATED if name in _AGGREGATES else None


def method_role(left: exp.Expr, call: exp.Expr) -> int:
    """Of all that is in `left.call()`: a chained hash, or one of BigQuery's sketches."""
    own = name_role(call.name.lower()) if isinstance(call, exp.Anonymous) else node_role(call)
    is_sketch = left.name.lower() == "hll_count" and call.name.lower() == "init"
    return COMPUTED | HASHED if is_sketch or own == COMPUTED | HASHED else COMPUTED


def applied_role(name: str) -> int:
    """Of a function that is given by its name alone."""
    kind = exp.FUNCTION_BY_NAME.get(name.upper())
    return name_role(name.lower()) or (node_role(kind()) if kind else COMPUTED)


def is_aggregate(node: exp.Expr) -> bool:
    named = isinstance(node, exp.Anonymous) and node.name.lower() in _OF_GROUPS
    return named or isinstance(node, exp.AggFunc | exp.Window)
