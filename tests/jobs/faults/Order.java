package com.acme.faults;

import java.io.Serializable;

/** A row made of several small objects, about 160 bytes in all. */
public final class Order implements Serializable {
    private static final long serialVersionUID = 1;

    String customer;
    String product;
    Long cents;

    Order() {}

    Order(long id) {
        customer = Long.toString(id % 100_000);
        product = Long.toString(id % 977);
        cents = 1000 + id % 5000;
    }
}
