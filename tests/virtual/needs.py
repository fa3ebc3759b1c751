from lineal.sql.virtual.needs import needs_in, optimized


def needs_of(sql, views, schemas, parameters=()):
    return needs_in(optimized(sql, views, schemas, parameters), schemas)
