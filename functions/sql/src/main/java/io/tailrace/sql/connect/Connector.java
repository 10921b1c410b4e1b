package io.tailrace.sql.connect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/** Opens connections to one database. */
public interface Connector {
  /**
   * The JDBC URL, which starts with {@code jdbc:mysql:} or {@code jdbc:postgresql:}. It may hold a
   * password, so it is never logged.
   */
  String url();

  /**
   * Opens a connection with these driver properties, beside the login and the TLS settings.
   *
   * @throws SQLException with a message that says what to do and is safe to show
   */
  Connection open(Properties tuning) throws SQLException;

  /**
   * A connector that trusts the public certificate authorities.
   *
   * @throws io.tailrace.config.InvalidSetting if the URL is malformed
   */
  static Connector of(String url) {
    return new UrlConnector(JdbcUrl.parse(url), Trust.publicRoots());
  }
}
