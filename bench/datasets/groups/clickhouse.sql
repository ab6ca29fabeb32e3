-- load
INSERT INTO transfers SELECT * FROM file('{files}', CSV, 'id Int64, size Int64')
SETTINGS max_insert_threads = {cores};

-- finish
OPTIMIZE TABLE transfers FINAL;
