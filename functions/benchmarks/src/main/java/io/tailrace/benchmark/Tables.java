package io.tailrace.benchmark;

import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.GeneratedColumn.Role;
import io.tailrace.cli.generate.Orders;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The shapes of table, all derived from the one that {@code tailrace generate} writes. */
public final class Tables {
  public static final FakeTable ORDERS = Orders.table(1);

  private static final GeneratedColumn ID = ORDERS.fields().get(0);
  private static final List<GeneratedColumn> VALUES =
      ORDERS.fields().subList(1, ORDERS.fields().size());

  private Tables() {}

  static FakeTable withColumns(int count) {
    return table(
        List.of(ID),
        IntStream.range(0, count - 1)
            .mapToObj(
                i -> {
                  GeneratedColumn like = VALUES.get(i % VALUES.size());
                  return new GeneratedColumn(
                      like.name() + i, like.type(), like.role(), like.values());
                })
            .toList());
  }

  /** Adds a column of random text, which compression cannot shrink. */
  static FakeTable withLongText(int length, Role role) {
    GeneratedColumn.Values text =
        (id, random) -> {
          byte[] bytes = new byte[length / 4 * 3];
          random.nextBytes(bytes);
          return Base64.getEncoder().encodeToString(bytes);
        };
    return table(
        ORDERS.fields(),
        List.of(new GeneratedColumn("body", GeneratedColumn.Type.TEXT, role, text)));
  }

  static FakeTable withTextKey() {
    GeneratedColumn.Values uuid =
        (id, random) -> new UUID(random.nextLong(), random.nextLong()).toString();
    return table(
        List.of(new GeneratedColumn("id", GeneratedColumn.Type.TEXT, Role.KEY, uuid)), VALUES);
  }

  static FakeTable withCompositeKey() {
    GeneratedColumn shop =
        new GeneratedColumn(
            "shop", GeneratedColumn.Type.INTEGER, Role.KEY, (id, random) -> random.nextInt(20));
    return table(List.of(shop, ID), VALUES);
  }

  static FakeTable withoutKey() {
    return table(
        List.of(new GeneratedColumn(ID.name(), ID.type(), Role.FIXED, ID.values())), VALUES);
  }

  static List<FakeTable> copies(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new FakeTable(ORDERS.schema(), ORDERS.name() + i, i, ORDERS.fields()))
        .toList();
  }

  private static FakeTable table(List<GeneratedColumn> first, List<GeneratedColumn> rest) {
    return new FakeTable(
        ORDERS.schema(),
        ORDERS.name(),
        ORDERS.seed(),
        Stream.concat(first.stream(), rest.stream()).toList());
  }
}
