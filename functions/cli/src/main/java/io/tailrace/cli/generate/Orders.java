package io.tailrace.cli.generate;

import static io.tailrace.cli.generate.GeneratedColumn.Role.CHANGING;
import static io.tailrace.cli.generate.GeneratedColumn.Role.FIXED;
import static io.tailrace.cli.generate.GeneratedColumn.Role.KEY;
import static io.tailrace.cli.generate.GeneratedColumn.Role.OPTIONAL;
import static io.tailrace.cli.generate.GeneratedColumn.Type.BIGINT;
import static io.tailrace.cli.generate.GeneratedColumn.Type.BOOLEAN;
import static io.tailrace.cli.generate.GeneratedColumn.Type.DATE;
import static io.tailrace.cli.generate.GeneratedColumn.Type.INTEGER;
import static io.tailrace.cli.generate.GeneratedColumn.Type.MONEY;
import static io.tailrace.cli.generate.GeneratedColumn.Type.TEXT;
import static io.tailrace.cli.generate.GeneratedColumn.Type.TIMESTAMP;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.datafaker.Faker;

/** The table {@code shop.orders}. */
public final class Orders {
  private static final int POOL_SIZE = 1_000;
  private static final LocalDate FIRST_DAY = LocalDate.of(2025, 1, 1);
  private static final long MICROS_IN_YEAR = 365 * 86_400_000_000L;
  private static final List<String> STATUSES =
      List.of("new", "paid", "packed", "shipped", "delivered", "returned");

  private Orders() {}

  /** Datafaker is too slow to ask for every row, so it fills pools that rows draw from. */
  public static FakeTable table(long seed) {
    Faker faker = new Faker(Locale.US, new Random(seed));
    List<String> firstNames = pool(faker.name()::firstName);
    List<String> lastNames = pool(faker.name()::lastName);
    List<String> mailboxes = pool(() -> faker.internet().safeEmailAddress());
    List<String> addresses = pool(faker.address()::fullAddress);
    List<String> products = pool(faker.commerce()::productName);
    List<String> notes = pool(() -> faker.lorem().sentence());
    return new FakeTable(
        "shop",
        "orders",
        seed,
        List.of(
            new GeneratedColumn("id", BIGINT, KEY, (id, random) -> id),
            new GeneratedColumn(
                "customer",
                TEXT,
                FIXED,
                (id, random) -> draw(firstNames, random) + " " + draw(lastNames, random)),
            new GeneratedColumn("status", TEXT, CHANGING, (id, random) -> draw(STATUSES, random)),
            new GeneratedColumn("email", TEXT, FIXED, (id, random) -> draw(mailboxes, random)),
            new GeneratedColumn("address", TEXT, FIXED, (id, random) -> draw(addresses, random)),
            new GeneratedColumn("product", TEXT, FIXED, (id, random) -> draw(products, random)),
            new GeneratedColumn(
                "quantity", INTEGER, CHANGING, (id, random) -> random.nextInt(1, 13)),
            new GeneratedColumn(
                "total",
                MONEY,
                CHANGING,
                (id, random) -> BigDecimal.valueOf(random.nextInt(199, 250_000), 2)),
            new GeneratedColumn("gift", BOOLEAN, FIXED, (id, random) -> random.nextInt(8) == 0),
            new GeneratedColumn(
                "due", DATE, FIXED, (id, random) -> FIRST_DAY.plusDays(random.nextInt(730))),
            new GeneratedColumn(
                "updated_at",
                TIMESTAMP,
                CHANGING,
                (id, random) ->
                    FIRST_DAY
                        .atStartOfDay()
                        .plus(random.nextLong(MICROS_IN_YEAR), ChronoUnit.MICROS)),
            new GeneratedColumn(
                "note",
                TEXT,
                OPTIONAL,
                (id, random) -> random.nextInt(3) == 0 ? draw(notes, random) : null)));
  }

  private static List<String> pool(Supplier<String> faker) {
    return Stream.generate(faker).limit(POOL_SIZE).toList();
  }

  private static String draw(List<String> pool, SplittableRandom random) {
    return pool.get(random.nextInt(pool.size()));
  }
}
