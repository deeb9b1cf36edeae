"""What is known of invoices and receipts in general: parties, dates, currency and tax. Roles switch it on."""
