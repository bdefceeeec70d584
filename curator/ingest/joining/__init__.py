"""Makes conversations of records that each hold only a part of one."""
