-- An indexer names its connections "indexer ID", with "ocr" after it if it can. It lives while it uses one.
DROP TABLE indexers CASCADE;
CREATE VIEW live_indexers AS
    SELECT DISTINCT split_part(application_name, ' ', 2) AS id, application_name LIKE '% ocr' AS ocr
    FROM pg_stat_activity
    WHERE datname = current_database() AND application_name LIKE 'indexer %'
        AND state_change > now() - interval '10 seconds';
