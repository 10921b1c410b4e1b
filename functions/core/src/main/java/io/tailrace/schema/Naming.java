package io.tailrace.schema;

import io.tailrace.model.Digest;
import java.util.function.Predicate;

/** A database's rules for names. */
public interface Naming {
  /** Whether the database takes the name as it stands, for a table or a column. */
  boolean isLegal(String name);

  /** Whether the database would take two column names for the same. */
  boolean sameColumn(String one, String other);

  /** The spelling under which the database keeps a table's name. */
  String tableSpelling(String name);

  /** The name itself if it is legal and free, else a stable stand-in that ends in its digest. */
  default String legal(String name, Predicate<String> taken) {
    if (isLegal(name) && !taken.test(name)) {
      return name;
    }
    String suffix = "_" + new Digest().add(name).hex(4);
    StringBuilder stem = new StringBuilder();
    name.codePoints()
        .limit(64)
        .forEach(c -> stem.append(c < ' ' || c >= Character.MIN_SURROGATE ? '_' : (char) c));
    while (!isLegal(stem + suffix)) {
      stem.setLength(stem.length() - 1);
    }
    return stem + suffix;
  }
}
