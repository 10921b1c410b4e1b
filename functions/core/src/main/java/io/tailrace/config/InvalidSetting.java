package io.tailrace.config;

/** A setting, option or rule is wrong. No retry helps until someone changes it. */
public final class InvalidSetting extends RuntimeException {
  public InvalidSetting(String message) {
    // It quotes the setting, which may be a login in the wrong place.
    super(SafeText.lines(message));
  }
}
