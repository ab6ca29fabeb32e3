-- create
CREATE EXTENSION logs_am;
CREATE TABLE transfers (id bigint, size bigint) USING logs_am;
