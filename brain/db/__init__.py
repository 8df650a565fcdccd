"""SQLite and PostgreSQL behind one interface, for every store: connections, transactions, migrations and locks."""
