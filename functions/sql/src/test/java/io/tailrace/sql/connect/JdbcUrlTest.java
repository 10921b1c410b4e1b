package io.tailrace.sql.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.InvalidSetting;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "jdbc:mariadb://db:3307/shop?user=a&password=p%40ss%2B jdbc:mysql://db:3307/shop",
        "postgres://a:p%40ss+@db/shop jdbc:postgresql://db/shop",
        "jdbc:postgresql://one,[::1]:5/shop?user=a&password=p@ss%2B jdbc:postgresql://one,[::1]:5/shop"
      })
  void keepsTheLoginApartFromTheAddress(String text, String address) {
    JdbcUrl url = JdbcUrl.parse(text);

    assertThat(url.address()).isEqualTo(address);
    assertThat(url.parameters()).isEqualTo(Map.of("user", "a", "password", "p@ss+"));
    assertThat(JdbcUrl.parse(url.withParameters())).isEqualTo(url);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:oracle:thin:a/hunter2@db",
        "jdbc:mysql://db:port/shop?password=hunter2",
        "jdbc:mysql://db/shop;password=hunter2",
        "jdbc:mysql://db/shop?password=hunter2%",
        "postgres://a:hunter2/x@db/shop",
        ""
      })
  void refusesAMalformedUrlWithoutQuotingIt(String text) {
    assertThatThrownBy(() -> JdbcUrl.parse(text))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageContaining("jdbc:postgresql://host")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "jdbc:mysql://localhost/d preferred",
        "jdbc:mysql://db.example/d verify_identity",
        "jdbc:mysql://db.example/d?useSSL=true verify_identity",
        "jdbc:mysql://db.example/d?useSSL=false disabled",
        "jdbc:mysql://127.0.0.1.example/d verify_identity",
        "jdbc:mariadb://db.example/d?sslMode=trust required",
        "jdbc:postgresql://[::1]:5432/d prefer",
        "jdbc:postgresql://localhost,db.example/d verify-full",
        "jdbc:postgresql://localhost/d?host=db.example verify-full",
        "jdbc:postgresql://db.example/d?sslmode=require require"
      })
  void verifiesEveryHostButLoopbackUnlessTheUrlSaysOtherwise(String url, String mode) {
    assertThat(JdbcUrl.parse(url).tls(Trust.publicRoots())).containsValue(mode);
  }

  @Test
  void leavesTheUrlsOwnAuthoritiesInPlace() {
    JdbcUrl url = JdbcUrl.parse("jdbc:postgresql://db.example/d?sslrootcert=mine.pem");

    assertThat(url.tls(Trust.publicRoots())).containsOnlyKeys("sslmode");
  }
}
