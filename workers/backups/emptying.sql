-- Drops the tables and functions, but not the extensions: only a superuser could put those back.
SET LOCAL client_min_messages = warning;
DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('DROP %s IF EXISTS %s CASCADE', kind, name)
        FROM (
            SELECT 'TABLE', oid::regclass::text, tableoid, oid, relnamespace
            FROM pg_class WHERE relkind IN ('r', 'p')
            UNION ALL
            SELECT 'ROUTINE', oid::regprocedure::text, tableoid, oid, pronamespace FROM pg_proc
        ) AS objects (kind, name, catalog, id, schema)
        WHERE schema = 'public'::regnamespace AND NOT EXISTS (
            SELECT FROM pg_depend WHERE classid = catalog AND objid = id AND deptype = 'e'
        )
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;
