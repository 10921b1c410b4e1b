package io.tailrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;

/** A certificate for a test's own server, and its key. */
public final class SelfSigned {
  public static final String ALIAS = "server";
  public static final String PASSWORD = "changeit";

  private SelfSigned() {}

  public static KeyStore create(String host, Path folder) throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String options =
        "-genkeypair -alias %s -keyalg RSA -storepass %s -dname CN=test -ext san=dns:%s -keystore keys.p12"
            .formatted(ALIAS, PASSWORD, host);
    ProcessBuilder generate = new ProcessBuilder(keytool).directory(folder.toFile());
    generate.command().addAll(List.of(options.split(" ")));
    assertThat(generate.start().waitFor()).isZero();
    return KeyStore.getInstance(folder.resolve("keys.p12").toFile(), PASSWORD.toCharArray());
  }
}
