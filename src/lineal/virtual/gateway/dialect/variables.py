"""A connection's variables. None of them reaches DuckDB or the gateway's limits."""

from dataclasses import dataclass, field

from lineal.sql.virtual.mysql.translating import zone_named
from lineal.virtual.gateway.seam import MAX_PACKET_BYTES, SERVER_VERSION, SqlError

CHARSET, COLLATION = "utf8mb4", "utf8mb4_bin"
# The most bytes in a character, and the default collation.
CHARSETS = {
    "ascii": (1, "ascii_general_ci"),
    "binary": (1, "binary"),
    "cp1250": (1, "cp1250_general_ci"),
    "cp1251": (1, "cp1251_general_ci"),
    "cp850": (1, "cp850_general_ci"),
    "latin1": (1, "latin1_swedish_ci"),
    "latin2": (1, "latin2_general_ci"),
    "utf8mb3": (3, "utf8mb3_general_ci"),
    CHARSET: (4, "utf8mb4_0900_ai_ci"),
}
NO_LIMIT = 2**64 - 1
MAX_VARIABLES_CHARS = 2**20
_SWITCH = {"ON": True, "TRUE": True, "1": True, "OFF": False, "FALSE": False, "0": False}
_ISOLATIONS = ("READ-UNCOMMITTED", "READ-COMMITTED", "REPEATABLE-READ", "SERIALIZABLE")
_OLD_NAMES = {"tx_isolation": "transaction_isolation", "tx_read_only": "transaction_read_only"}
_DEFAULT_MODE = (
    "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,"
    "ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION"
)
_MODES = {
    *_DEFAULT_MODE.split(","),
    *("ALLOW_INVALID_DATES", "ANSI", "ANSI_QUOTES", "HIGH_NOT_PRECEDENCE", "IGNORE_SPACE"),
    *("NO_AUTO_CREATE_USER", "NO_AUTO_VALUE_ON_ZERO", "NO_BACKSLASH_ESCAPES", "NO_DIR_IN_CREATE"),
    *("NO_UNSIGNED_SUBTRACTION", "PAD_CHAR_TO_FULL_LENGTH", "PIPES_AS_CONCAT", "REAL_AS_FLOAT"),
    *("STRICT_ALL_TABLES", "TIME_TRUNCATE_FRACTIONAL", "TRADITIONAL"),
}


def _each(names: str, value: object) -> dict[str, object]:
    return dict.fromkeys(names.split(), value)


_SETTABLE = {
    **_each("autocommit foreign_key_checks unique_checks sql_notes sql_quote_show_create", True),
    **_each("sql_big_selects sql_log_bin session_track_schema", True),
    **_each("sql_auto_is_null sql_safe_updates sql_warnings transaction_read_only", False),
    **_each("profiling big_tables session_track_state_change", False),
    **_each("character_set_client character_set_connection character_set_results", CHARSET),
    **_each("character_set_database character_set_server", CHARSET),
    **_each("collation_connection collation_database collation_server", COLLATION),
    **_each("wait_timeout interactive_timeout", 28_800),
    **_each("net_read_timeout net_write_timeout lock_wait_timeout innodb_lock_wait_timeout", 60),
    **_each("auto_increment_increment auto_increment_offset", 1),
    **_each("max_execution_time information_schema_stats_expiry", 0),
    **_each("sql_select_limit max_join_size group_concat_max_len", NO_LIMIT),
    **_each("lc_messages lc_time_names", "en_US"),
    **_each("query_cache_type session_track_transaction_info session_track_gtids", "OFF"),
    "session_track_system_variables": "",
    "default_storage_engine": "InnoDB",
    "sql_mode": _DEFAULT_MODE,
    "time_zone": "SYSTEM",
    "transaction_isolation": "REPEATABLE-READ",
}
_FIXED = {
    **_each("performance_schema local_infile log_bin lower_case_file_system", False),
    **_each("innodb_read_only super_read_only", False),
    **_each("read_only explicit_defaults_for_timestamp", True),
    **_each("query_cache_size warning_count error_count last_insert_id default_week_format", 0),
    **_each("init_connect license version_compile_os version_compile_machine", ""),
    "character_set_filesystem": "binary",
    "character_set_system": "utf8mb3",
    "div_precision_increment": 4,
    "gtid_mode": "OFF",
    "hostname": "lineal",
    "lower_case_table_names": 2,
    "max_allowed_packet": MAX_PACKET_BYTES,
    "net_buffer_length": 16_384,
    "protocol_version": 10,
    "server_id": 1,
    "system_time_zone": "UTC",
    "version": SERVER_VERSION,
    "version_comment": "Lineal gateway",
}
DEFAULTS = {**_SETTABLE, **_FIXED}


@dataclass(slots=True)
class SessionVariables:
    system: dict[str, object] = field(default_factory=DEFAULTS.copy)
    user: dict[str, object] = field(default_factory=dict)

    @property
    def modes(self) -> frozenset[str]:
        return frozenset(str(self.system["sql_mode"]).split(","))

    def copy(self) -> "SessionVariables":
        return SessionVariables(dict(self.system), dict(self.user))

    def get(self, name: str, is_global: bool = False) -> object:
        return (DEFAULTS if is_global else self.system)[_known(name)]

    def set(self, name: str, value: object) -> None:
        name = _known(name)
        if name in _FIXED:
            raise SqlError(f"Variable '{name}' is a read only variable.", 1238)
        try:
            self.system[name] = _checked(name, value)
        except (ValueError, KeyError, OSError):
            message = f"Variable '{name}' can't be set to the value of '{str(value)[:80]}'."
            raise SqlError(message, 1231, "42000") from None

    def check_size(self) -> None:
        if len(repr(self)) > MAX_VARIABLES_CHARS:
            raise SqlError("A connection's variables may hold 1 MB in all.", 1153, "08S01")


def charset_named(name: str) -> str:
    name = "utf8mb3" if name.lower() == "utf8" else name.lower()
    if name not in CHARSETS:
        raise SqlError(f"Unknown character set: '{name}'. Use {CHARSET}.", 1115, "42000")
    return name


def _known(name: str) -> str:
    name = _OLD_NAMES.get(name, name)
    if name not in DEFAULTS:
        raise SqlError(f"Unknown system variable '{name}'.", 1193)
    return name


def _checked(name: str, value: object) -> object:
    text, default = str(value), DEFAULTS[name]
    if value is None:
        return {"character_set_results": None}[name]
    if isinstance(default, bool):
        return _SWITCH[text.upper()]
    if isinstance(default, int):
        return min(max(int(text), 0), NO_LIMIT)
    if name.startswith("character_set_"):
        return charset_named(text)
    if name == "sql_mode":
        return _mode(text)
    if name == "transaction_isolation":
        return _ISOLATIONS[_ISOLATIONS.index(text.upper())]
    if name == "time_zone":
        zone_named(text)
    return text


def _mode(text: str) -> str:
    modes = [mode.strip() for mode in text.upper().split(",") if mode.strip() not in ("", "0")]
    if not _MODES.issuperset(modes):
        raise ValueError(text)
    implied = ["PIPES_AS_CONCAT", "ANSI_QUOTES"] if "ANSI" in modes else []
    return ",".join(dict.fromkeys([*implied, *modes]))
