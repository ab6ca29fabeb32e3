-- load
CREATE TABLE transfers AS
FROM read_csv('{files}', header = false, auto_detect = false, columns = {id: 'BIGINT', size: 'BIGINT'});
CHECKPOINT;
