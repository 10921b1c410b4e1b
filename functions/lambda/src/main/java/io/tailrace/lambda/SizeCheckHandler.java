package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Accepts every batch, so that the on-failure destination of its Kafka triggers hears only of the
 * records that are too large for Lambda to deliver. {@link KafkaHandler}'s triggers can have no
 * such destination, since it would cap their retries.
 */
public final class SizeCheckHandler implements RequestStreamHandler {
  @Override
  public void handleRequest(InputStream event, OutputStream response, Context context) {
    // A record that arrives here is small enough.
  }
}
