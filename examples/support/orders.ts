// The shop's own data, in a SQLite file of its own. Each branch of the shop is a tenant, and sees only its orders.
import { DatabaseSync } from "@photostructure/sqlite";

export interface Order {
  id: string;
  customerId: string;
  item: string;
  total: number;
  refunded: number;
  cardNumber: string;
}

export interface Orders {
  get(id: string): Order | undefined;
  ofCustomer(customerId: string): Order[];
  /** Says whether there was that much left to refund. A refund with a key that is known has been made already. */
  refund(id: string, amount: number, key: string): boolean;
  erase(id: string): void;
}

const CREATE_AND_FILL = `
  CREATE TABLE orders (tenant text, id text, customerId text, item text, total real, cardNumber text, PRIMARY KEY (tenant, id));
  CREATE TABLE refunds (tenant text, key text, orderId text, amount real, PRIMARY KEY (tenant, key));
  INSERT INTO orders VALUES
    ('north', 'order_1001', 'customer_1', 'Espresso machine', 480, '4242424242424242'),
    ('north', 'order_1002', 'customer_1', 'Coffee beans', 18, '4242424242424242'),
    ('north', 'order_2001', 'customer_2', 'Grinder', 150, '5555555555554444'),
    ('south', 'order_1001', 'customer_1', 'Coffee roaster', 650, '4242424242424242');`;

const ORDERS = `SELECT id, customerId, item, total,
  (SELECT total(amount) FROM refunds WHERE tenant = orders.tenant AND orderId = orders.id) AS refunded, cardNumber
  FROM orders WHERE tenant = :tenant`;

/** Gives the function that gives one tenant's orders. */
export function openOrders(path: string): (tenant: string) => Orders {
  const db = new DatabaseSync(path, { timeout: 5000 });
  db.exec("BEGIN IMMEDIATE");
  if (!db.prepare("SELECT 1 FROM sqlite_schema").get()) db.exec(CREATE_AND_FILL);
  db.exec("COMMIT");

  return (tenant) => {
    const run = (sql: string, values: Record<string, string | number>) => db.prepare(sql).all({ tenant, ...values });
    const find = (column: string, value: string): Order[] =>
      run(`${ORDERS} AND ${column} = :value`, { value }).map((row) => ({ ...row }));
    return {
      get: (id) => find("id", id)[0],
      ofCustomer: (customerId) => find("customerId", customerId),
      refund(id, amount, key) {
        run(
          `INSERT OR IGNORE INTO refunds SELECT :tenant, :key, id, :amount FROM (${ORDERS} AND id = :id)
          WHERE refunded + :amount <= total`,
          { id, amount, key },
        );
        return run("SELECT 1 FROM refunds WHERE tenant = :tenant AND key = :key", { key }).length > 0;
      },
      erase: (id) => void run("DELETE FROM orders WHERE tenant = :tenant AND id = :id", { id }),
    };
  };
}
