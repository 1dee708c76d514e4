package com.acme.faults;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Counts words by splitting each document in a UDF. Fixed: built-in functions. */
public final class WordsPerDocument {
    public static void main(String[] args) {
        SparkSession spark = Job.session("words per document");
        UDF1<String, Integer> words = WordsPerDocument::countWords;
        spark.udf().register("words", words, DataTypes.IntegerType);
        String count =
                Job.fixed(args)
                        ? "octet_length(text) - octet_length(replace(text, ' ', ''))"
                        : "words(text)";
        spark.range(0, 480, 1, 4)
                .selectExpr("repeat(concat(id % 10, ' '), 200000) AS text")
                .selectExpr("sum(" + count + ")")
                .show();
        spark.stop();
    }

    private static int countWords(String text) {
        return text.split(" ").length;
    }
}
