"""`sql_tool` beside langchain-community's SQL tool: `python -m benchmarks.sql`."""

import statistics
import timeit
import warnings
from functools import partial

from toolcourse.kit import sql_tool
from toolcourse.practice import shop_db

QUERIES = {
    "one row": "SELECT name, stock FROM products WHERE id = 7",
    "a join, grouped": """SELECT category, sum(quantity) FROM order_items
        JOIN products ON id = product_id GROUP BY category""",
    "1,000 rows": "SELECT * FROM orders LIMIT 1000",
}

if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        from langchain_community.tools import QuerySQLDatabaseTool
        from langchain_community.utilities import SQLDatabase
    theirs = QuerySQLDatabaseTool(db=SQLDatabase.from_uri(f"sqlite:///{shop_db()}"))
    listed = sql_tool(shop_db(), tables=["products", "orders", "order_items"], name="with_tables")
    for name, query in QUERIES.items():
        for each in (sql_tool(shop_db()), listed, theirs):
            times = timeit.repeat(partial(each.invoke, {"query": query}), number=1, repeat=200)
            print(f"{name:16} {each.name:14} {statistics.median(times) * 1000:5.2f} ms")
