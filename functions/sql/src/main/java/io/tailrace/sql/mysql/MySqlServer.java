package io.tailrace.sql.mysql;

import io.tailrace.schema.Naming;
import java.util.Locale;

/**
 * What differs from one MySQL or MariaDB server to the next, names included.
 *
 * @param packetBytes the size of the largest statement that it accepts
 * @param loadsFromClients whether {@code local_infile} is on
 */
record MySqlServer(
    boolean mariaDb, boolean foldsTableNames, long packetBytes, boolean loadsFromClients)
    implements Naming {
  private static final int MOST_CHARACTERS = 64;

  /** A table's file name spends up to five bytes on a character, of the 255 that it may have. */
  private static final int MOST_FILE_NAME_BYTES = 245;

  static String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  /** Tells apart letter case, accents and trailing spaces, as the source's key may. */
  String keyCollation() {
    return mariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
  }

  @Override
  public boolean isLegal(String name) {
    return !name.isEmpty()
        && name.length() <= MOST_CHARACTERS
        && !Character.isWhitespace(name.charAt(name.length() - 1))
        && name.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c))
        && name.chars()
                .map(c -> c == '_' || (c < 128 && Character.isLetterOrDigit(c)) ? 1 : 5)
                .sum()
            <= MOST_FILE_NAME_BYTES;
  }

  @Override
  public boolean sameColumn(String one, String other) {
    return one.equalsIgnoreCase(other);
  }

  @Override
  public String tableSpelling(String name) {
    return foldsTableNames ? name.toLowerCase(Locale.ROOT) : name;
  }
}
