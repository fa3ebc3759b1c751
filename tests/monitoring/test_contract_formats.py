import json

import pytest

from lineal.model.errors import LinealError
from lineal.sources.contracts.parsing import contracts_in
from tests.projects import write

ODCS = """\
apiVersion: v3.1.0
kind: DataContract
id: shop
name: Shop
version: 1.0.0
status: active
schema:
  - name: Orders
    physicalName: orders
    quality:
      - {metric: rowCount, mustBeBetween: [5, 9]}
      - {type: sql, query: select 1, mustBe: 1}
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - {name: line, logicalType: integer, primaryKey: true}
      - name: total
        logicalType: number
        logicalTypeOptions: {exclusiveMinimum: 0, multipleOf: 0.05}
        quality: [{metric: nullValues, mustBeLessThan: 50, unit: percent}]
      - name: unit
        quality:
          - {metric: invalidValues, arguments: {validValues: [kg]}, mustBe: 0, severity: warning}
          - {metric: missingValues, arguments: {missingValues: [null, N/A]}, mustBe: 0}
      - {name: placed, logicalType: timestamp}
  - name: users
    properties: [{name: id, logicalType: integer, required: true}]
slaProperties:
  - {property: latency, value: 4, unit: d, element: Orders.placed}
"""
DBT = """\
version: 2
models:
  - name: orders
    config: {contract: {enforced: true}}
    constraints: [{type: unique, columns: [id, line]}]
    columns:
      - {name: id, data_type: bigint, constraints: [{type: not_null}], tests: [my_test]}
      - {name: line, data_type: int}
      - name: total
        data_type: numeric(9, 2)
        data_tests: [{dbt_utils.accepted_range: {min_value: 0, inclusive: false}}]
      - {name: unit, data_type: text, tests: [{accepted_values: {arguments: {values: [kg]}}}]}
"""
ORDERS = "id,line,total,unit,placed\n1,1,0,kg,2020-01-01\n1,2,,N/A,\n1,2,0.17,,2020-01-02\n"


def found(report, key="violations"):
    return {(each["column"], each["rule"]): each.get("count") for each in report[key]}


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("dataset: u\ncolumns:\n  - name: a\n    requird: true", 4, "`required`?"),
        ("dataset: u\ncolumns:\n  - {name: a, type: integr}", 3, "`integer`?"),
        ("dataset: u\ncolums: []", 2, "`columns`?"),
        ("dataset: u\ncolumns:\n  - name: a\n    min: 1\n    min: 2", 5, "twice"),
        ("dataset: u\ncolumns:\n  - name: a\n    min: 1\n    minimum: 2", 5, "repeats"),
        ("dataset: u\ncolumns:\n  - name: a\n    required:", 4, "needs one value"),
        ("dataset: u\ncolumns:\n  - {name: a, required: ture}", 3, "true or false"),
        ("dataset: u\ncolumns:\n  - {name: a, pattern: '(a'}", 3, "no regular expression"),
        ("dataset: u\ncolumns:\n  - {name: a, min: 1 or 1=1}", 3, "needs a number"),
        ("dataset: u\ncolumns:\n  - {name: a, min: 2, max: 1}", 3, "above its maximum"),
        ("dataset: u\ncolumns: [a]\nunique: [a, b]", 3, "no column `b`"),
        ("dataset: u\ncolumns: [a]\nfreshness: {column: a, max_age: 3 dais}", 3, "length of time"),
        (ODCS.replace("primaryKey", "primarykey"), 14, "`primaryKey`?"),
        (ODCS.replace("nullValues", "nulValues"), 19, "`nullValues`?"),
        (ODCS.replace("Type: number", "Type: numbr"), 17, "`number`?"),
        (ODCS.replace("v3.1.0", "v2.2.2"), 1, "version 3"),
        (DBT.replace("not_null", "notnull"), 7, "`not_null`?"),
        (DBT.replace("my_test", "uniqe"), 7, "`unique`?"),
        (DBT.replace("data_type: int", "datatype: int"), 8, "`data_type`?"),
        (DBT.replace("bigint", "bigitn"), 7, "unknown type"),
    ],
)
def test_a_slip_is_an_error_with_its_line(text, line, said):
    with pytest.raises(LinealError) as raised:
        contracts_in(text, "c.yml")

    assert str(raised.value).startswith(f"c.yml:{line}: ")
    assert said in str(raised.value)


def test_the_standard_is_checked_object_by_object(cli):
    write({"c.yaml": ODCS, "data/orders.csv": ORDERS, "data/users.jsonl": '{"id": null}\n'})

    report = cli("check", "c.yaml", "--data", "data", "--format", "json").json

    assert found(report) == {
        ("id, line", "unique"): 1,
        ("total", "exclusive_min"): 1,
        ("total", "multiple_of"): 1,
        ("unit", "missing_values"): 2,
        ("placed", "freshness"): None,
        (None, "row_count"): 3,
        ("id", "required"): 1,
    }
    assert found(report, "warnings") == {("unit", "enum"): 1}
    assert found(report, "unchecked") == {(None, "sql"): None}
    assert "users violates Shop" in cli("check", "c.yaml", "--data", "data/users.jsonl").out


def test_a_dbt_model_is_a_contract(cli):
    write({"schema.yml": DBT, "orders.csv": ORDERS})

    report = cli("check", "schema.yml", "--data", "orders.csv", "--format", "json").json

    assert found(report) == {
        ("placed", "extra"): None,
        ("total", "exclusive_min"): 1,
        ("unit", "enum"): 1,
        ("id, line", "unique"): 1,
    }
    assert found(report, "unchecked") == {("id", "my_test"): None}


def test_a_manifest_gives_its_enforced_contracts():
    columns = {"id": {"name": "id", "data_type": "int", "constraints": [{"type": "not_null"}]}}
    model = {"name": "m", "columns": columns, "config": {"contract": {"enforced": True}}}
    test = {"name": "unique", "kwargs": {"column_name": "id", "model": "{{ ref('m') }}"}}
    nodes = {"m": model, "loose": {"name": "x"}, "t": {"attached_node": "m", "test_metadata": test}}

    [own] = contracts_in(json.dumps({"metadata": {"dbt_schema_version": ""}, "nodes": nodes}), "m")

    assert [(each.name, each.column) for each in own.rules] == [
        ("required", "id"),
        ("unique", "id"),
    ]


@pytest.mark.parametrize("flags", [(), ("--odcs",)])
def test_a_draft_passes_on_its_data_and_not_on_worse(cli, flags):
    rows = "".join(f"{n},{('yes', 'no')[n % 2]},00{n},{n},03/04/2026\n" for n in range(1_200))
    write({"u.csv": f"id,flag,zip,size,day\n{rows}1200,no,1,1.5,\n"})
    write({"worse.csv": "id,flag,zip,size,day\n1,maybe,a,-1,\n1,no,b,1,\n"})

    assert cli("draft-contract", "u.csv", "--output", "c.yml", *flags).status == 0

    assert cli("check", "c.yml", "--data", "u.csv", "--strict").status == 0
    report = cli("check", "c.yml", "--data", "worse.csv", "--format", "json").json
    assert set(found(report)) == {("id", "unique"), ("flag", "enum"), ("size", "min")}
