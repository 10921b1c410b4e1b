package io.tailrace.benchmark;

import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.GeneratedColumn.Role;
import io.tailrace.cli.generate.Orders;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/** The shapes of table, all derived from the one that {@code tailrace generate} writes. */
public final class Tables {
  public static final FakeTable ORDERS = Orders.table(1);

  private static final GeneratedColumn ID = ORDERS.fields().get(0);
  private static final List<GeneratedColumn> VALUES =
      ORDERS.fields().subList(1, ORDERS.fields().size());

  private Tables() {}

  public static FakeTable withColumns(int count) {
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
    return with(new GeneratedColumn("body", GeneratedColumn.Type.TEXT, role, text));
  }

  static FakeTable with(GeneratedColumn added) {
    return table(ORDERS.fields(), List.of(added));
  }

  /** Only a status is in every row. Each other value is in half of them, in a type of JSON's. */
  public static FakeTable sparse() {
    return table(
        List.of(ID),
        VALUES.stream().map(like -> like.name().equals("status") ? like : optional(like)).toList());
  }

  private static GeneratedColumn optional(GeneratedColumn like) {
    boolean asText =
        like.type() != GeneratedColumn.Type.INTEGER && like.type() != GeneratedColumn.Type.BOOLEAN;
    return new GeneratedColumn(
        like.name(),
        asText ? GeneratedColumn.Type.TEXT : like.type(),
        Role.OPTIONAL,
        (id, random) -> {
          Object value = random.nextBoolean() ? like.values().make(id, random) : null;
          return asText && value != null ? value.toString() : value;
        });
  }

  /**
   * The table as it is stored when the email and the customer are hashed, and the address redacted.
   */
  public static FakeTable masked(FakeTable table, String key) {
    HmacUtils hmac = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key);
    return table(
        table.fields().stream()
            .map(
                column ->
                    switch (column.name()) {
                      case "email", "customer" -> masked(column, hmac::hmacHex);
                      case "address" -> masked(column, value -> "***");
                      default -> column;
                    })
            .toList(),
        List.of());
  }

  private static GeneratedColumn masked(GeneratedColumn column, UnaryOperator<String> mask) {
    return new GeneratedColumn(
        column.name(),
        column.type(),
        column.role(),
        (id, random) -> mask.apply(String.valueOf(column.values().make(id, random))));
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
