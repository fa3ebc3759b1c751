"""The table of constructs by dialect in docs/sql.md."""

from tests.sql.case_files import CONSTRUCTS, load_cases


def construct_table() -> str:
    cases = load_cases()
    dialects = sorted({case["dialect"] for case in cases})
    resolved = {(c["construct"], c["dialect"]) for c in cases if c["feeds"] or c["tables"]}
    rows = [
        [construct, *("✓" * ((construct, dialect) in resolved) for dialect in dialects)]
        for construct in CONSTRUCTS
    ]
    header = [["", *dialects], ["---", *[":-:"] * len(dialects)]]
    return "\n".join(f"|{'|'.join(row)}|" for row in header + rows)


if __name__ == "__main__":
    print(construct_table())
