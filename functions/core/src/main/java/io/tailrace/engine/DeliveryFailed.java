package io.tailrace.engine;

/**
 * The destination could not take a delivery, which must come again. Nothing was set aside for this.
 * It has no cause attached, because drivers put row values in their messages.
 */
public final class DeliveryFailed extends RuntimeException {
  public DeliveryFailed(String message) {
    super(message);
  }
}
