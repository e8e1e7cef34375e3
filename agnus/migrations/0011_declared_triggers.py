"""Replaces the triggers of `0003_audit_log` with those that the models declare.

It is one transaction, and a drop locks its table until the end: no write meets both, or neither.
"""

from importlib import import_module

import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations

WRITTEN_BY_HAND = import_module("agnus.migrations.0003_audit_log").Migration.operations[-1:]


class Migration(migrations.Migration):
    dependencies = [
        ("agnus", "0010_jobs_of_repositories"),
    ]

    operations = [
        *(migrations.RunSQL(each.reverse_sql, each.sql) for each in WRITTEN_BY_HAND),
        pgtrigger.migrations.AddTrigger(
            model_name="auditevent",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    declare="DECLARE _ text := set_config('pgtrigger.ignore', '{}', true);",
                    func="RAISE 'The audit log is append-only.' USING ERRCODE = 'restrict_violation';",
                    hash="bed146f8fbe3ab5febf9f9c6da848387dc412dcc",
                    ignore_func_name="_pgtrigger_should_ignore",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_append_only_027ae",
                    table="agnus_auditevent",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="auditname",
            trigger=pgtrigger.compiler.Trigger(
                name="erase_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    declare="DECLARE _ text := set_config('pgtrigger.ignore', '{}', true);",
                    func="RAISE 'The audit log is append-only.' USING ERRCODE = 'restrict_violation';",
                    hash="02555f91cc859865a0ceecd9b502b03405c7c720",
                    ignore_func_name="_pgtrigger_should_ignore",
                    operation="UPDATE",
                    pgid="pgtrigger_erase_only_3f406",
                    table="agnus_auditname",
                    when="BEFORE",
                ),
            ),
        ),
    ]
