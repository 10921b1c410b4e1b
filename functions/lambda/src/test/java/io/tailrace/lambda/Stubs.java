package io.tailrace.lambda;

import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;

import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import com.github.tomakehurst.wiremock.junit5.WireMockExtension;

/** Stub servers on loopback. */
final class Stubs {
  private Stubs() {}

  static WireMockExtension empty() {
    return serve(options());
  }

  /** Answers for an invented account with DMS tasks. */
  static WireMockExtension dmsAccount() {
    return serve(options().usingFilesUnderClasspath("dms-account"));
  }

  private static WireMockExtension serve(WireMockConfiguration options) {
    return WireMockExtension.newInstance()
        .options(options.bindAddress("127.0.0.1").dynamicPort())
        .build();
  }
}
