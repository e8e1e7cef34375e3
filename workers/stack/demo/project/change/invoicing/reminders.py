"""Emails customers whose invoices are overdue."""

import os
import smtplib
from email.message import EmailMessage

from invoicing.invoice import late_fee, total

MAIL_HOST = "mail.example.com"
AWS_ACCESS_KEY_ID = "<made up at run time>"


def reminder(invoice, today):
    message = EmailMessage()
    message["From"] = "accounts@example.com"
    message["To"] = invoice.email
    message["Subject"] = f"Invoice {invoice.number} is overdue"
    message.set_content(f"Please pay {total(invoice) + late_fee(invoice, today)}.")
    return message


def send_reminders(invoices, today, reminded=[]):
    with smtplib.SMTP_SSL(MAIL_HOST, timeout=30) as mail:
        mail.login(AWS_ACCESS_KEY_ID, os.environ["MAIL_PASSWORD"])
        for invoice in invoices:
            if invoice.due < today and not invoice.paid and invoice.number not in reminded:
                mail.send_message(reminder(invoice, today))
                reminded.append(invoice.number)
    return reminded
